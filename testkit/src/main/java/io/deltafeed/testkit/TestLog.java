package io.deltafeed.testkit;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tools.jackson.databind.json.JsonMapper;

/** Writes a Delta log line by line, for the shapes and faults that no real writer makes on request. */
public final class TestLog {
    public static final Map<String, String> FEED_ON = Map.of("delta.enableChangeDataFeed", "true");

    private static final String SCHEMA = """
            {"type":"struct","fields":[{"name":"id","type":"long","nullable":true,"metadata":{}},\
            {"name":"day","type":"string","nullable":true,"metadata":{}}]}""";

    private final Path root;
    private long nextVersion;

    /** A log without commits. */
    public TestLog(Path root) {
        this.root = root;
    }

    /** A log whose version 0 creates an empty table with the change feed on. */
    public static TestLog create(Path root) {
        TestLog log = new TestLog(root);
        log.commit(protocol(), metadata("id-of-" + root.getFileName(), FEED_ON));
        return log;
    }

    public Path root() {
        return root;
    }

    public long latestVersion() {
        return nextVersion - 1;
    }

    public Path file(long version) {
        return root.resolve("_delta_log").resolve(String.format(Locale.ROOT, "%020d.json", version));
    }

    public long commit(String... actions) {
        return commit(Stream.of(actions));
    }

    /** Makes the next version appear whole, and returns it. */
    public long commit(Stream<String> actions) {
        try {
            Path draft = Files.createDirectories(root.resolve("_delta_log")).resolve(".draft");
            try (Writer out = Files.newBufferedWriter(draft)) {
                for (var lines = actions.iterator(); lines.hasNext(); ) {
                    out.append(lines.next()).append('\n');
                }
            }
            Files.move(draft, file(nextVersion), StandardCopyOption.ATOMIC_MOVE);
            return nextVersion++;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Commits that many new files, named after the version. */
    public long append(int files) {
        long version = nextVersion;
        return commit(IntStream.range(0, files).mapToObj(i -> add("part-" + version + "-" + i + ".parquet")));
    }

    public static String protocol() {
        return action("protocol", Map.of("minReaderVersion", 1, "minWriterVersion", 4));
    }

    public static String protocolWith(String... readerFeatures) {
        List<String> features = List.of(readerFeatures);
        return action(
                "protocol",
                Map.of(
                        "minReaderVersion",
                        3,
                        "minWriterVersion",
                        7,
                        "readerFeatures",
                        features,
                        "writerFeatures",
                        features));
    }

    /** For the columns {@code id} and {@code day}. */
    public static String metadata(String id, Map<String, String> configuration, String... partitionColumns) {
        return action(
                "metaData",
                Map.of(
                        "id", id,
                        "format", Map.of("provider", "parquet", "options", Map.of()),
                        "schemaString", SCHEMA,
                        "partitionColumns", List.of(partitionColumns),
                        "configuration", configuration));
    }

    public static String add(String path) {
        return """
                {"add":{"path":%s,"partitionValues":{},"size":1024,"modificationTime":1704067200000,"dataChange":true,\
                "stats":"{\\"numRecords\\":100,\\"minValues\\":{\\"id\\":1,\\"day\\":\\"2024-01-01\\"},\
                \\"maxValues\\":{\\"id\\":100,\\"day\\":\\"2024-12-31\\"},\\"nullCount\\":{\\"id\\":0,\\"day\\":0}}"}}""".formatted(JsonMapper.shared().writeValueAsString(path));
    }

    /** For a file that exists, and so must have its real size. */
    public static String add(String path, long size) {
        return action(
                "add",
                Map.of(
                        "path",
                        path,
                        "partitionValues",
                        Map.of(),
                        "size",
                        size,
                        "modificationTime",
                        0,
                        "dataChange",
                        true));
    }

    public static String remove(String path) {
        return action("remove", Map.of("path", path, "partitionValues", Map.of(), "size", 1024, "dataChange", true));
    }

    public static String cdc(String path) {
        return action("cdc", Map.of("path", path, "partitionValues", Map.of(), "size", 512, "dataChange", false));
    }

    public static String action(String name, Map<String, ?> fields) {
        return JsonMapper.shared().writeValueAsString(Map.of(name, fields));
    }
}
