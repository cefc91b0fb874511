package io.deltafeed.rows;

import static io.deltafeed.rows.HandmadeTable.field;
import static io.deltafeed.rows.HandmadeTable.removal;
import static io.deltafeed.rows.Reading.json;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.deltafeed.core.TableName;
import io.deltafeed.testkit.TestLog;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A pipeline's table has no schema at version 0, and again after each full refresh. */
class NoSchemaTest {
    private static final String NO_SCHEMA =
            TestLog.action("metaData", Map.of("id", "handmade", "configuration", TestLog.FEED_ON));

    private HandmadeTable table;
    private Reading keyed;
    private String schema;
    private String add;

    @BeforeEach
    void start(@TempDir Path folder) {
        table = new HandmadeTable(folder);
        table.partitionValues = Map.of("day", "Monday");
        table.log.commit(TestLog.protocol(), NO_SCHEMA);
        keyed = table.reading().withKeys("id");
        schema = table.metadata(field("id", "long"), field("day", "string"));
        add = table.file("required int64 id;", List.of(row -> row.append("id", 1L)));
    }

    @Test
    void keysAreNotAskedOfAVersionWithoutSchemaOrRows() {
        RowOptions options = RowOptions.of(new TableName("s", "d", "t"))
                .withKeys(List.of("id"))
                .withColumns(List.of("id"));

        assertThat(RowSchemas.absentColumns(keyed.table(), options, 0)).isEmpty();
        assertThat(keyed.events(0)).isEmpty();
        assertThat(keyed.snapshotRows()).isEmpty();
    }

    @Test
    void aRefreshDeletesTheRowsThatItRemoves() {
        table.log.commit(schema, add);

        assertDeletesTheRow(table.log.commit(NO_SCHEMA, removal(add)));
    }

    @Test
    void rowsThatOutliveTheSchemaKeepIt() {
        table.log.commit(schema, add);
        table.log.commit(NO_SCHEMA);
        table.log.commit(NO_SCHEMA);

        assertThat(keyed.snapshotRows()).containsExactly(json("{\"id\":1,\"day\":\"Monday\"}"));
        assertDeletesTheRow(
                table.log.commit(TestLog.action("remove", Map.of("path", "0.parquet", "dataChange", true))));
    }

    @Test
    void rowsThatTheNextSchemaRemovesKeepTheirKey() {
        table.log.commit(schema, add);
        table.log.commit(NO_SCHEMA);
        long version = table.log.commit(table.metadata(field("id", "string"), field("day", "string")), removal(add));

        assertThat(keyed.events(version))
                .extracting(event -> new String(event.key(), UTF_8))
                .containsExactly("{\"id\":1}");
    }

    @Test
    void rowsThatNeverHadASchemaAreNotPassedOver() {
        long version = table.log.commit(add);

        assertThatThrownBy(() -> table.reading().events(version)).hasMessageContainingAll("Version 1", "no schema");
        assertThatThrownBy(keyed::snapshotRows).hasMessageContainingAll("Version 1", "no schema");
    }

    private void assertDeletesTheRow(long version) {
        assertThat(keyed.events(version)).singleElement().satisfies(event -> {
            assertThat(event.endsKey()).isTrue();
            assertThat(json(event.key())).isEqualTo(json("{\"id\":1}"));
            assertThat(json(event.value()).get("before")).isEqualTo(json("{\"id\":1,\"day\":\"Monday\"}"));
        });
    }
}
