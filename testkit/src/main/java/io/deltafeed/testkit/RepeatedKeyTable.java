package io.deltafeed.testkit;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.parquet.example.data.Group;

/** A table whose version 1 adds two different rows with the {@code id} 4711. */
public final class RepeatedKeyTable {
    private RepeatedKeyTable() {}

    public static Path write(Path root) {
        TestLog log = new TestLog(root);
        log.commit(TestLog.protocol(), TestLog.metadata("repeated-key", TestLog.FEED_ON));
        List<Consumer<Group>> rows = List.of(
                row -> row.append("id", 4711L).append("day", "monday"),
                row -> row.append("id", 4711L).append("day", "friday"));
        long size = TestParquet.write(
                root.resolve("rows.parquet"), "optional int64 id; optional binary day (STRING);", settings -> {}, rows);
        log.commit(TestLog.action(
                "add", Map.of("path", "rows.parquet", "partitionValues", Map.of(), "size", size, "dataChange", true)));
        return root;
    }
}
