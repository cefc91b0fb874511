package io.deltafeed.benchmarks.workloads;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.deltafeed.benchmarks.rig.Fingerprint;
import io.deltafeed.benchmarks.rig.Rig;
import io.deltafeed.testkit.MinioServer;
import io.deltafeed.testkit.S3Server;
import io.deltafeed.testkit.TestLog;
import io.deltafeed.testkit.TestParquet;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;

/** A table on MinIO with many data files of a few rows each. Version 0 creates it empty. It has no log checkpoint. */
public record SmallFilesTable(String key, int filesPerCommit) {
    public static final int FILES = 2000;

    private static final int ROWS_PER_FILE = 5;

    public static SmallFilesTable inOneCommit(Rig rig) throws IOException {
        return new SmallFilesTable("small-files-in-one-commit", FILES).upload(rig);
    }

    public static SmallFilesTable inOneCommitEach(Rig rig) throws IOException {
        return new SmallFilesTable("small-files-in-one-commit-each", 1).upload(rig);
    }

    public String location() {
        return "s3://" + S3Server.BUCKET + "/" + key;
    }

    /** The events of all its rows, keyed by {@code id}, when it is published under that name. */
    public Fingerprint events(String name, String op) {
        Fingerprint all = Fingerprint.NONE;
        for (long id = 0; id < FILES * ROWS_PER_FILE; id++) {
            long version = 1 + id / ROWS_PER_FILE / filesPerCommit;
            String value = """
                    {"before":null,"after":{"id":%s,"day":"%s"},"op":"%s",\
                    "source":{"connector":"deltafeed","table":"bench.default.%s","version":%s,\
                    "db":"bench","schema":"default","collection":"%4$s"%s}}\
                    """.formatted(
                            id,
                            day(id),
                            op,
                            name,
                            version,
                            op.equals("r")
                                    ? ",\"snapshot\":\"" + (id == FILES * ROWS_PER_FILE - 1 ? "last" : "true") + "\""
                                    : "");
            all = all.plus(Fingerprint.EVENT.of(("{\"id\":" + id + "}").getBytes(UTF_8), value.getBytes(UTF_8)));
        }
        return all;
    }

    private SmallFilesTable upload(Rig rig) throws IOException {
        MinioServer minio = rig.minio();
        Path done = Files.createDirectories(rig.workloads().resolve("uploaded")).resolve(key);
        if (!Files.exists(done)) {
            Path root = rig.scratch(key);
            write(root);
            try (Stream<Path> files = Files.walk(root)) {
                for (Path file : files.filter(Files::isRegularFile).sorted().toList()) {
                    minio.put(key + "/" + root.relativize(file), Files.readAllBytes(file));
                }
            }
            Files.createFile(done);
        }
        return this;
    }

    private void write(Path root) {
        TestLog log = TestLog.create(root);
        List<String> adds = new ArrayList<>();
        for (int file = 0; file < FILES; file++) {
            adds.add(writeFile(root, file));
            if (adds.size() == filesPerCommit) {
                log.commit(adds.stream());
                adds.clear();
            }
        }
    }

    /** Gives the action that adds the file. */
    private static String writeFile(Path root, long number) {
        String path = "part-" + number + ".snappy.parquet";
        long size = TestParquet.write(
                root.resolve(path),
                "optional int64 id; optional binary day (STRING);",
                settings -> settings.withCompressionCodec(CompressionCodecName.SNAPPY),
                LongStream.range(number * ROWS_PER_FILE, (number + 1) * ROWS_PER_FILE)
                        .<Consumer<Group>>mapToObj(
                                id -> row -> row.append("id", id).append("day", day(id)))
                        .toList());
        return TestLog.add(path, size);
    }

    private static String day(long id) {
        return "day " + id;
    }
}
