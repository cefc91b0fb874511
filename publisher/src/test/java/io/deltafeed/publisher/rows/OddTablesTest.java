package io.deltafeed.publisher.rows;

import static io.deltafeed.publisher.rows.RowsRig.json;
import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.testkit.OddTables;
import io.deltafeed.testkit.TestLog;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

class OddTablesTest {
    @Test
    void eachTopicMirrorsItsTableAlsoAfterAFullRefresh(@TempDir Path folder) throws IOException {
        try (RowsRig rows = new RowsRig(folder)) {
            for (String name : OddTables.names()) {
                OddTables.unpack(name, folder);
                List<String> columns =
                        List.copyOf(OddTables.snapshot(name).get(0).propertyNames());
                rows.rig.publish(
                        name,
                        "lines",
                        true,
                        "from",
                        hasWholeHistory(name) ? "earliest" : "snapshot",
                        "format",
                        name.startsWith("variant") ? "delta" : "parquet",
                        "rows",
                        Map.of("keys", columns.subList(columns.size() - 1, columns.size()), "columns", columns));
            }

            assertThat(rows.rig.once()).isEmpty();

            for (String name : OddTables.names()) {
                assertThat(compacted(rows, name))
                        .as(name)
                        .containsExactlyInAnyOrderElementsOf(OddTables.snapshot(name));
                if (hasWholeHistory(name)) {
                    assertThat(rows.rig.lines(name)).as(name).isEqualTo(rows.rig.changes(name, 0));
                }
            }

            TestLog pipeline = new TestLog(folder.resolve("no-schema-yet"));
            Files.writeString(pipeline.file(2), Files.readString(pipeline.file(0)) + TestLog.remove("part-1.parquet"));

            assertThat(rows.rig.once()).isEmpty();
            assertThat(compacted(rows, "no-schema-yet")).isEmpty();
        }
    }

    private static boolean hasWholeHistory(String name) {
        return !name.equals("no-data-change");
    }

    private static Collection<JsonNode> compacted(RowsRig rows, String name) {
        Map<String, JsonNode> byKey = new HashMap<>();
        rows.records(name)
                .forEach(record -> byKey.compute(
                        record.key(),
                        (key, earlier) -> record.value() == null
                                ? null
                                : json(record.value()).get("after")));
        return byKey.values();
    }
}
