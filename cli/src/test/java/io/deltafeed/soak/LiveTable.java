package io.deltafeed.soak;

import io.deltafeed.sample.LocalSampleFolder;
import io.deltafeed.sample.SampleFolder;
import io.deltafeed.sample.SampleTable;
import io.deltafeed.testkit.S3Server;
import io.deltafeed.testkit.TestLog;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.LongSupplier;

/**
 * A table that the soak keeps writing to.
 *
 * @param writer commits a version and gives its number
 * @param sample null for a table that has a log and no data files
 */
record LiveTable(String name, String location, LongSupplier writer, SampleTable sample) {
    static LiveTable onDisk(Path root) {
        SampleTable table = SampleTable.open(new LocalSampleFolder(root));
        return new LiveTable(root.getFileName().toString(), root.toString(), table::commit, table);
    }

    /** Its writer goes on through outages, which publishers then have to catch up on. */
    static LiveTable onS3(Path mirror, S3Server s3) {
        String name = mirror.getFileName().toString();
        SampleTable table = SampleTable.open(new Mirrored(new LocalSampleFolder(mirror), s3, name));
        return new LiveTable(name, "s3://" + S3Server.BUCKET + "/" + name, table::commit, table);
    }

    /** Now and then it commits more files than a transaction holds. */
    static LiveTable withLargeCommits(Path root) {
        TestLog log = TestLog.create(root);
        return new LiveTable(
                root.getFileName().toString(),
                root.toString(),
                () -> log.append(log.latestVersion() % 150 == 10 ? 25_000 : 5),
                null);
    }

    private record Mirrored(SampleFolder local, S3Server s3, String prefix) implements SampleFolder {
        @Override
        public boolean isEmpty() throws IOException {
            return local.isEmpty();
        }

        @Override
        public Optional<byte[]> read(String path) throws IOException {
            return local.read(path);
        }

        @Override
        public void replace(String path, byte[] content) throws IOException {
            local.replace(path, content);
            s3.put(prefix + "/" + path, content);
        }

        @Override
        public boolean create(String path, byte[] content) throws IOException {
            boolean created = local.create(path, content);
            if (created) {
                s3.put(prefix + "/" + path, content);
            }
            return created;
        }
    }
}
