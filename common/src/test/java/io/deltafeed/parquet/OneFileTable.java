package io.deltafeed.parquet;

import io.deltafeed.testkit.TestLog;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.json.JsonMapper;

/** A table whose version 0 adds one file, in the folder of that file. */
final class OneFileTable {
    private OneFileTable() {}

    static void create(Path file, Object deltaSchema) throws IOException {
        Map<String, Object> metadata = Map.of(
                "id", "random",
                "format", Map.of("provider", "parquet", "options", Map.of()),
                "schemaString", JsonMapper.shared().writeValueAsString(deltaSchema),
                "partitionColumns", List.of(),
                "configuration", TestLog.FEED_ON);
        Map<String, Object> add = Map.of(
                "path", file.getFileName().toString(),
                "partitionValues", Map.of(),
                "size", Files.size(file),
                "dataChange", true);
        new TestLog(file.getParent())
                .commit(TestLog.protocol(), TestLog.action("metaData", metadata), TestLog.action("add", add));
    }
}
