package io.deltafeed.soak;

import io.deltafeed.core.Json;
import io.deltafeed.testkit.TestLog;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** A table on the disk. Version 0 is empty, and each later version adds a hard link to the same {@link BulkFile}. */
final class BulkTable {
    private final TestLog log;
    private final BulkFile file;

    BulkTable(Path root, BulkFile file) {
        this.log = new TestLog(root);
        this.file = file;
        log.commit(TestLog.protocol(), metadata());
    }

    String name() {
        return log.root().getFileName().toString();
    }

    BulkFile file() {
        return file;
    }

    long latestVersion() {
        return log.latestVersion();
    }

    /** Of all versions so far. */
    long events() {
        return latestVersion() * file.rows();
    }

    void addTo(Deployment deployment) {
        deployment.add(name(), log.root(), LiveTable.KEYED_ROWS);
    }

    void addLimitedTo(Deployment deployment, int maxRowsPerSecond) {
        deployment.add(
                name(),
                log.root(),
                Map.of("lines", false, "rows", Map.of("keys", "id", "maxRowsPerSecond", maxRowsPerSecond)));
    }

    /** Whether its lines and rows are published up to its latest version. */
    boolean isPublishedBy(Deployment deployment) {
        return deployment.hasReached(Map.of(name(), latestVersion()));
    }

    void commitFile() {
        String link = "file-" + (latestVersion() + 1) + ".parquet";
        try {
            Files.createLink(log.root().resolve(link), file.path());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        log.commit(TestLog.action(
                file.inserts() ? "add" : "cdc",
                Map.of(
                        "path", link,
                        "partitionValues", Map.of(),
                        "size", file.bytes(),
                        "modificationTime", 0,
                        "dataChange", file.inserts())));
    }

    private String metadata() {
        List<?> fields = file.columns().stream()
                .map(column -> Map.of(
                        "name",
                        column.name(),
                        "type",
                        column.isString() ? "string" : "long",
                        "nullable",
                        true,
                        "metadata",
                        Map.of()))
                .toList();
        return TestLog.action(
                "metaData",
                Map.of(
                        "id", "id-of-" + name(),
                        "format", Map.of("provider", "parquet", "options", Map.of()),
                        "schemaString", Json.MAPPER.writeValueAsString(Map.of("type", "struct", "fields", fields)),
                        "partitionColumns", List.of(),
                        "configuration", TestLog.FEED_ON));
    }
}
