package io.deltafeed.benchmarks.workloads;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.deltafeed.benchmarks.rig.Rig;
import io.deltafeed.testkit.MinioServer;
import io.deltafeed.testkit.S3Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.stream.IntStream;

/** A log on MinIO, whose commits each add files with statistics. No measure reads the files, so there are none. */
public record LinesTable(String key, int commits) {
    public static final int USUAL_COMMITS = 2000;

    private static final int FILES_PER_COMMIT = 100;
    private static final long START_MILLIS = 1_704_067_200_000L;
    private static final String CREATION =
            """
            {"protocol":{"minReaderVersion":1,"minWriterVersion":4}}
            {"metaData":{"id":"6b1f4c1e-0c55-4f0b-9d0e-3f6f1b2a7c11","format":{"provider":"parquet","options":{}},\
            "schemaString":"{\\"type\\":\\"struct\\",\\"fields\\":[%s,%s,%s]}","partitionColumns":[],\
            "configuration":{"delta.enableChangeDataFeed":"true"},"createdTime":1704067200000}}
            """.formatted(field("id", "long"), field("email", "string"), field("price", "double"));

    /** Copies differ in their location alone. */
    public static LinesTable usual(Rig rig, int copy) throws IOException {
        return new LinesTable("usual-" + copy, USUAL_COMMITS).upload(rig);
    }

    public static LinesTable tenfold(Rig rig) throws IOException {
        return new LinesTable("tenfold", 10 * USUAL_COMMITS).upload(rig);
    }

    /** Tables of one commit each. */
    public static List<LinesTable> small(Rig rig, int count) throws IOException {
        LinesTable[] tables = new LinesTable[count];
        for (int i = 0; i < count; i++) {
            tables[i] = new LinesTable("small-" + i, 1).upload(rig);
        }
        return List.of(tables);
    }

    public String location() {
        return "s3://" + S3Server.BUCKET + "/" + key;
    }

    /** With the protocol and the metadata. */
    public long lines() {
        return 2 + (long) commits * FILES_PER_COMMIT;
    }

    private LinesTable upload(Rig rig) throws IOException {
        MinioServer minio = rig.minio();
        Path done = Files.createDirectories(rig.workloads().resolve("uploaded")).resolve(key);
        if (!Files.exists(done)) {
            IntStream.range(0, commits)
                    .parallel()
                    .forEach(version -> minio.put("%s/_delta_log/%020d.json".formatted(key, version), commit(version)));
            Files.createFile(done);
        }
        return this;
    }

    private static byte[] commit(int version) {
        SplittableRandom random = new SplittableRandom(version);
        long millis = START_MILLIS + version * 60_000L;
        StringBuilder actions =
                new StringBuilder("{\"commitInfo\":{\"timestamp\":" + millis + ",\"operation\":\"WRITE\"}}\n");
        actions.append(version == 0 ? CREATION : "");
        for (int file = 0; file < FILES_PER_COMMIT; file++) {
            long firstId = ((long) version * FILES_PER_COMMIT + file) * 10_000;
            actions.append(String.format(
                    Locale.ROOT,
                    """
                    {"add":{"path":"part-%05d-%s-c000.snappy.parquet","partitionValues":{},"size":%d,"modificationTime":%d,\
                    "dataChange":true,"stats":"{\\"numRecords\\":10000,\
                    \\"minValues\\":{\\"id\\":%d,\\"email\\":\\"customer-%d@example.com\\",\\"price\\":1.%02d},\
                    \\"maxValues\\":{\\"id\\":%d,\\"email\\":\\"customer-%d@example.com\\",\\"price\\":999.%02d},\
                    \\"nullCount\\":{\\"id\\":0,\\"email\\":%d,\\"price\\":0}}"}}
                    """,
                    file,
                    new UUID(random.nextLong(), random.nextLong()),
                    random.nextInt(200_000, 400_000),
                    millis,
                    firstId,
                    random.nextInt(100_000, 101_000),
                    random.nextInt(100),
                    firstId + 9999,
                    random.nextInt(999_000, 1_000_000),
                    random.nextInt(100),
                    random.nextInt(50)));
        }
        return actions.toString().getBytes(UTF_8);
    }

    private static String field(String name, String type) {
        return "{'name':'%s','type':'%s','nullable':true,'metadata':{}}"
                .formatted(name, type)
                .replace("'", "\\\"");
    }
}
