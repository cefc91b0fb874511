package io.deltafeed.publisher.rows;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.testkit.Corpus;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.json.JsonConverter;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Reads {@code format: connect-json} from Kafka with the converter that a sink would use. */
class ConnectJsonTest {
    private static final List<String> TABLES =
            List.of("all-types", "variant", "schema-evolution", "replace-table", "partitioned", "column-mapping");

    private static RowsRig rows;

    @BeforeAll
    static void publish(@TempDir Path folder) {
        rows = new RowsRig(folder);
        for (String name : TABLES) {
            Corpus.unpack(name, folder);
            rows.configure(
                    name,
                    "format",
                    "connect-json",
                    "nan",
                    "null",
                    "keys",
                    name.equals("variant") ? List.of() : RowsRig.ID);
        }
        assertThat(rows.rig.once()).isEmpty();
    }

    @AfterAll
    static void stop() {
        rows.close();
    }

    @Test
    void everyKeyAndEventFitsItsSchema() {
        for (String name : TABLES) {
            assertThat(events(name)).isNotEmpty().allSatisfy(event -> {
                event.validate();
                assertThat(event.schema().name()).isEqualTo("s.d." + name + ".Envelope");
            });
        }
        assertThat(rows.records("all-types"))
                .extracting(record -> convert(record.key(), true).get("id"))
                .containsOnly(1, 2, 3, 4, 5);
    }

    @Test
    void valuesHaveConnectsLogicalTypes() {
        Struct row = inserted(1);
        assertThat(row.get("i8")).isEqualTo((byte) 127);
        assertThat(row.get("i64")).isEqualTo(Long.MAX_VALUE);
        assertThat(row.get("f32")).isEqualTo(1.1f);
        assertThat(row.get("d38")).isEqualTo(new BigDecimal("1234567890123456789012345678.0123456789"));
        assertThat(row.get("str")).isEqualTo("é 東京 😀 \"q\" \\ \n\t");
        assertThat(row.getBytes("bin")).containsExactly(0, 0xFF, 0x10);
        assertThat(row.get("day")).isEqualTo(at("2024-02-29T00:00:00Z"));
        assertThat(row.get("ts")).isEqualTo(micros("2024-02-29T12:34:56.123456Z"));
        assertThat(row.get("ntz")).isEqualTo(micros("2024-02-29T12:34:56.654321Z"));
        assertThat(row.getStruct("rec").getStruct("b").get("d")).isEqualTo(micros("2000-01-01T00:00:00Z"));
        assertThat(row.get("arr")).isEqualTo(Arrays.asList(1, null, 3));
        assertThat(row.<String, Integer>getMap("m")).containsEntry("a", 1).containsEntry("b", null);
        assertThat(row.<Integer, Object>getMap("mm")).containsEntry(1, List.of(new BigDecimal("1.5")));
        assertThat(events("variant").get(0).getStruct("source").get("change_type"))
                .isEqualTo("insert");
    }

    @Test
    void noExtremeValueTurnsIntoAnother() {
        Struct row = inserted(2);
        assertThat(row.get("f32")).isNull();
        assertThat(row.get("f64")).isEqualTo(Double.NEGATIVE_INFINITY);
        assertThat(inserted(4).get("f32")).isEqualTo(Float.POSITIVE_INFINITY);
        assertThat(row.get("d9")).isEqualTo(new BigDecimal("-0.01"));
        assertThat(row.get("ts")).isEqualTo(micros("1969-12-31T23:59:59.999999Z"));
    }

    private static Struct inserted(int id) {
        return events("all-types").stream()
                .map(event -> event.getStruct("after"))
                .filter(row -> row != null && row.get("id").equals(id))
                .findFirst()
                .orElseThrow();
    }

    private static List<Struct> events(String table) {
        return rows.records(table).stream()
                .map(record -> record.value() == null ? null : convert(record.value(), false))
                .filter(Objects::nonNull)
                .toList();
    }

    private static Struct convert(String json, boolean isKey) {
        try (JsonConverter converter = new JsonConverter()) {
            converter.configure(Map.of(), isKey);
            return (Struct)
                    converter.toConnectData("topic", json.getBytes(UTF_8)).value();
        }
    }

    private static long micros(String time) {
        return ChronoUnit.MICROS.between(Instant.EPOCH, Instant.parse(time));
    }

    @SuppressWarnings("JavaUtilDate") // Connect's own type.
    private static Date at(String time) {
        return Date.from(Instant.parse(time));
    }
}
