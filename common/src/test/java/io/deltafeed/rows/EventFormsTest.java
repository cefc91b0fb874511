package io.deltafeed.rows;

import static io.deltafeed.rows.Streamed.text;
import static io.deltafeed.rows.Streamed.values;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.deltafeed.testkit.Corpus;
import io.deltafeed.testkit.PeopleTable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

class EventFormsTest {
    @TempDir
    Path folder;

    @Test
    void aSnapshotMarksItsEventsAndItsLastWhereverItIsResumed() {
        new PeopleTable(folder, 1).append(40);
        Streamed reading = Streamed.of(folder, "policy: {where: age < 15}");
        List<RowEvent> all = reading.snapshot();
        StreamPosition start = StreamPosition.snapshotOf(reading.table(), 1);

        for (int done = 1; done < all.size(); done++) {
            StreamPosition from =
                    new StreamPosition(start.anchor(), all.get(done - 1).next(), start.snapshot());
            List<String> marks =
                    values(RowStream.open(reading.table(), reading.options(), from, 1)
                                    .events()
                                    .toList())
                            .stream()
                            .map(event -> event.at("/source/snapshot").asString())
                            .toList();
            assertThat(String.join(" ", marks)).isEqualTo("true ".repeat(all.size() - done - 1) + "last");
        }
        assertThat(all).hasSizeGreaterThan(3);
        assertThat(text(reading.events())).doesNotContain("snapshot");
    }

    @Test
    void aFlatEventWithoutKeysIsARowOfDeltasOwnFeed() {
        Streamed reading = Streamed.of(Corpus.unpack("orders", folder), "publish: {rows: {envelope: flat}}");

        Corpus.answers("orders").get("changes").forEachEntry((number, expected) -> {
            long version = Long.parseLong(number);
            List<JsonNode> rows = values(reading.events(version, version));
            for (JsonNode row : rows) {
                assertThat(((ObjectNode) row).remove("_commit_version").asLong())
                        .isEqualTo(version);
                assertThat(Instant.parse(((ObjectNode) row)
                                        .remove("_commit_timestamp")
                                        .asString())
                                .toEpochMilli())
                        .isEqualTo(reading.table().commit(version).timestampMillis());
            }
            assertThat(rows).containsExactlyInAnyOrderElementsOf(expected);
        });
    }

    @Test
    void aFlatUpdateHasTheNewRowAlone() {
        Streamed reading = Streamed.of(
                Corpus.unpack("all-types", folder),
                "keys: [id], publish: {rows: {envelope: flat, columns: [id, i32]}}");

        assertThat(text(reading.events(5, 5)))
                .startsWith("{\"id\":1,\"i32\":0,\"_change_type\":\"update_postimage\",\"_commit_version\":5,");
    }

    @Test
    void aColumnThatTheFlatEnvelopeAddsIsRefused() {
        PeopleTable table = new PeopleTable(folder, 1);
        table.addColumn("_commit_version");
        table.append(1);

        assertThatThrownBy(Streamed.of(folder, "publish: {rows: {envelope: flat}}")::events)
                .hasMessageContaining("which the flat envelope adds");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        millis | 1709210096123                 | org.apache.kafka.connect.data.Timestamp
        micros | 1709210096123456              | io.debezium.time.MicroTimestamp
        text   | 2024-02-29T12:34:56.123456Z   | io.debezium.time.ZonedTimestamp
        """)
    void connectJsonNamesEachFormOfTimestamp(String form, String value, String name) {
        JsonNode event = firstOfAllTypes("format: connect-json, columns: [ts], timestamps: " + form);

        assertThat(event.at("/payload/after/ts").asString()).isEqualTo(value);
        assertThat(event.at("/schema/fields/1/fields/0/name").asString()).isEqualTo(name);
    }

    @Test
    void nestedValuesHaveNamedSchemasOrAreTheirPlainJsonAsText() {
        JsonNode plain = firstOfAllTypes("format: json").get("after");
        JsonNode asText = firstOfAllTypes("format: connect-json, nested: json").at("/payload/after");

        for (String column : List.of("rec", "arr", "recs", "m", "mm")) {
            assertThat(asText.get(column).asString())
                    .isEqualTo(plain.get(column).toString());
        }
        assertThat(firstOfAllTypes("format: connect-json")
                        .at("/schema/fields/1")
                        .findValuesAsString("name"))
                .contains("s.d.t.Value.rec", "s.d.t.Value.rec.b", "s.d.t.Value.recs.element");
    }

    private JsonNode firstOfAllTypes(String rows) {
        Path table = Files.exists(folder.resolve("all-types"))
                ? folder.resolve("all-types")
                : Corpus.unpack("all-types", folder);
        return values(Streamed.of(table, "publish: {rows: {" + rows + "}}").events(1, 1))
                .get(0);
    }
}
