package io.deltafeed.soak;

import io.deltafeed.sample.LocalSampleFolder;
import io.deltafeed.sample.SampleTable;
import io.deltafeed.testkit.RandomTable;
import io.deltafeed.testkit.S3Server;
import io.deltafeed.testkit.TestLog;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.stream.Stream;

/**
 * A table that the soak keeps writing to.
 *
 * @param writer commits a version and gives its number
 * @param rows knows what each version changed; null for a table whose rows are not published
 */
record LiveTable(String name, String location, Map<String, ?> publish, LongSupplier writer, RandomTable rows) {
    static final Map<String, ?> KEYED_ROWS = Map.of("rows", Map.of("keys", List.of("id")));
    static final String PROGRESS_TOPIC = "progress";
    private static final Map<String, ?> WITH_PROGRESS =
            Map.of("rows", Map.of("keys", List.of("id"), "progressTopic", PROGRESS_TOPIC));

    /** Lines alone, in parquet format, into a topic that it shares. */
    static LiveTable sample(Path root) {
        SampleTable table = SampleTable.open(new LocalSampleFolder(root));
        return onDisk(root, Map.of("topic", "shared", "format", "parquet"), table::commit, null);
    }

    /** Now and then it commits more files than a transaction holds. */
    static LiveTable withLargeCommits(Path root) {
        TestLog log = TestLog.create(root);
        return onDisk(root, Map.of(), () -> log.append(log.latestVersion() % 300 == 10 ? 25_000 : 5), null);
    }

    static LiveTable withRows(Path root, long seed) {
        RandomTable table = new RandomTable(root, seed);
        return onDisk(root, WITH_PROGRESS, () -> table.change(table.latestVersion() % 100 == 10 ? 2000 : 40), table);
    }

    /** It changes only when its {@link #rows} are told to. */
    static LiveTable quiet(Path root, long seed) {
        RandomTable table = new RandomTable(root, seed);
        return onDisk(root, WITH_PROGRESS, table::latestVersion, table);
    }

    /** Its writer goes on through outages, which publishers then have to catch up on. */
    LiveTable movedTo(S3Server s3) {
        Set<Path> uploaded = new HashSet<>();
        upload(s3, uploaded);
        LongSupplier uploading = () -> {
            long version = writer.getAsLong();
            upload(s3, uploaded);
            return version;
        };
        return new LiveTable(name, "s3://" + S3Server.BUCKET + "/" + name, publish, uploading, rows);
    }

    /** Its writer goes on while the provider's server is dead. */
    LiveTable sharedBy(Provider provider) {
        return new LiveTable(name, provider.share(name, location), publish, writer, rows);
    }

    private static LiveTable onDisk(Path root, Map<String, ?> publish, LongSupplier writer, RandomTable rows) {
        return new LiveTable(root.getFileName().toString(), root.toString(), publish, writer, rows);
    }

    /** The log goes last, since it names the other files. */
    private void upload(S3Server s3, Set<Path> uploaded) {
        Path root = Path.of(location);
        try (Stream<Path> files = Files.walk(root)) {
            for (Path file : files.filter(file -> uploaded.add(file) && Files.isRegularFile(file))
                    .sorted(Comparator.comparing(file -> file.startsWith(root.resolve("_delta_log"))))
                    .toList()) {
                s3.put(name + "/" + root.relativize(file), Files.readAllBytes(file));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
