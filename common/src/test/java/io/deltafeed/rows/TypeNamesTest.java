package io.deltafeed.rows;

import static io.deltafeed.rows.HandmadeTable.array;
import static io.deltafeed.rows.HandmadeTable.field;
import static io.deltafeed.rows.HandmadeTable.struct;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.deltafeed.schema.PlainSchema;
import io.deltafeed.testkit.TestCheckpoint;
import io.deltafeed.testkit.TestLog;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The names that Spark's {@code DataType.fromJson} takes beside those of the protocol. */
class TypeNamesTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        decimal                   | decimal(10,0)
        decimal( 012 , 002 )      | decimal(12,2)
        timestamp_ltz             | timestamp
        null                      | void
        char( 3 )                 | string
        varchar(20)               | string
        string collate UTF8_LCASE | string
        interval day to second    | interval day to second
        """)
    void clientsGetTheProtocolsNameAtAnyDepth(String written, String meant) {
        HandmadeTable table = new HandmadeTable(folder);
        table.create(columns(written));

        assertThat(PlainSchema.of(table.reading().table().stateAt(0).metadata().schemaString()))
                .isEqualTo(struct(columns(meant)).replace('\'', '"'));
    }

    private static String[] columns(String type) {
        return new String[] {field("decimal", type), field("nested", array(struct(field("null", type))))};
    }

    @Test
    void rowsAreReadUnderThemFromCommitsAndFromALogCheckpoint() throws IOException {
        HandmadeTable table = new HandmadeTable(folder);
        table.partitionValues = Map.of("part", "7");
        String[] columns = {
            field("amount", "decimal"),
            field("at", "timestamp_ltz"),
            field("name", "string collate UTF8_LCASE"),
            field("nothing", "null"),
            field("part", "decimal")
        };
        table.create(columns);
        String add = table.file(
                "optional int64 amount (DECIMAL(10,0)); optional int64 at (TIMESTAMP(MICROS,true));"
                        + " optional binary name (STRING);",
                List.of(row ->
                        row.append("amount", 9_999_999_999L).append("at", 1L).append("name", "Ab")));
        String row = "{'amount':'9999999999','at':'1970-01-01T00:00:00.000001Z','name':'Ab','nothing':null,'part':'7'}";

        assertThat(table.readBack(add)).containsExactly(row);

        Path cleaned = Files.createDirectories(folder.resolve("cleaned"));
        Files.copy(folder.resolve("0.parquet"), cleaned.resolve("0.parquet"));
        TestLog log = new TestLog(cleaned);
        TestCheckpoint.write(log, 1, TestLog.protocol(), table.metadata(columns), add);
        Files.copy(table.log.file(1), log.file(1));
        assertThat(Reading.of(cleaned).snapshotRows()).containsExactly(Reading.json(row.replace('\'', '"')));
    }

    @ParameterizedTest
    @ValueSource(strings = {"interval year to month", "decimal(10,-2)", "decimal(10)"})
    void anyOtherNameStopsTheRows(String type) {
        HandmadeTable table = new HandmadeTable(folder);
        table.create(field("x", type));

        assertThatThrownBy(() -> table.readBack("optional int32 x;", List.of(row -> row.append("x", 1))))
                .hasMessageContaining("has the type " + type);
    }
}
