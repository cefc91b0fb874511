package io.deltafeed.rows;

import static io.deltafeed.rows.Reading.json;
import static io.deltafeed.testkit.SparkRows.asSparkPrints;
import static io.deltafeed.testkit.SparkRows.images;
import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.core.Feed;
import io.deltafeed.testkit.Corpus;
import io.deltafeed.testkit.SparkRows;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/**
 * Events against Spark's answers. {@code -Ddeltafeed.moreTables=FOLDER} adds the tables of a folder that holds each as
 * {@code NAME/} beside {@code NAME.json}.
 */
class SparkOracleTest {
    @TempDir
    static Path folder;

    record Case(String name, Path table, JsonNode answers) {
        @Override
        public String toString() {
            return name;
        }

        Reading keyed() {
            return Reading.of(table)
                    .withKeys(answers.get("keys")
                            .valueStream()
                            .map(JsonNode::asString)
                            .toArray(String[]::new));
        }

        Map<Long, JsonNode> changes() {
            Map<Long, JsonNode> byVersion = SparkRows.changesByVersion(answers);
            assertThat(byVersion.isEmpty()).isEqualTo(name.equals("no-cdf"));
            return byVersion;
        }
    }

    static List<Case> tables() throws IOException {
        List<Case> cases = new ArrayList<>();
        for (String name : Corpus.names()) {
            Path table = Files.exists(folder.resolve(name)) ? folder.resolve(name) : Corpus.unpack(name, folder);
            cases.add(new Case(name, table, Corpus.answers(name)));
        }
        String more = System.getProperty("deltafeed.moreTables");
        try (Stream<Path> tables = more == null ? Stream.empty() : Files.list(Path.of(more))) {
            tables.filter(Files::isDirectory)
                    .forEach(table -> cases.add(new Case(
                            table.getFileName().toString(),
                            table,
                            JsonMapper.shared().readTree(Path.of(table + ".json")))));
        }
        return cases;
    }

    static Stream<Case> keyedTables() throws IOException {
        return tables().stream().filter(table -> !table.answers().get("keys").isNull());
    }

    static Stream<Case> keyedTablesWithWholeHistory() throws IOException {
        return keyedTables()
                .filter(table -> table.answers().at("/commits/0/version").asInt() == 0);
    }

    @ParameterizedTest
    @MethodSource("tables")
    void withoutKeysEachVersionHasSparksRows(Case table) {
        Reading reading = Reading.of(table.table());
        table.changes().forEach((version, expected) -> {
            List<JsonNode> rows = new ArrayList<>();
            for (JsonNode event : reading.values(version)) {
                String type = event.at("/source/change_type").asString();
                boolean isOld = type.equals("delete") || type.equals("update_preimage");
                assertThat(event.get("op").asString()).isEqualTo(isOld ? "d" : "c");
                assertThat(event.get(isOld ? "after" : "before").isNull()).isTrue();
                rows.add(asSparkPrints(event.get(isOld ? "before" : "after")).put("_change_type", type));
            }
            assertThat(rows).as("version %d", version).containsExactlyInAnyOrderElementsOf(expected);
        });
    }

    @ParameterizedTest
    @MethodSource("keyedTables")
    void withKeysEachVersionHasSparksRowsAndOneEventForEachKey(Case table) {
        Reading reading = table.keyed();
        table.changes().forEach((version, expected) -> {
            List<JsonNode> events = reading.values(version);
            assertThat(images(events, "before"))
                    .as("old rows of version %d", version)
                    .containsExactlyInAnyOrderElementsOf(SparkRows.ofType(expected, "delete", "update_preimage"));
            assertThat(images(events, "after"))
                    .as("new rows of version %d", version)
                    .containsExactlyInAnyOrderElementsOf(SparkRows.ofType(expected, "insert", "update_postimage"));
            assertThat(reading.events(version))
                    .extracting(event -> json(event.key()))
                    .doesNotHaveDuplicates();
        });
    }

    @ParameterizedTest
    @MethodSource("keyedTablesWithWholeHistory")
    void compactionLeavesTheKeysOfTheSnapshot(Case table) {
        boolean hasFeed = table.keyed().table().feedStart(0).equals(OptionalLong.of(0));
        for (Feed feed : hasFeed ? List.of(Feed.values()) : List.of(Feed.FILES)) {
            Reading reading = table.keyed().withFeed(feed);
            Map<JsonNode, JsonNode> compacted = new HashMap<>();
            for (long version = 0; version <= reading.table().latestVersion(); version++) {
                for (RowEvent event : reading.events(version)) {
                    compacted.compute(json(event.key()), (key, old) -> event.endsKey() ? null : json(event.value()));
                }
            }
            assertThat(compacted.keySet())
                    .as("feed %s", feed)
                    .containsExactlyInAnyOrderElementsOf(table.answers()
                            .get("snapshot")
                            .valueStream()
                            .map(row -> ((ObjectNode) row.deepCopy()).retain(reading.keys()))
                            .toList());
        }
    }

    @ParameterizedTest
    @MethodSource("tables")
    void aSnapshotHasSparksRows(Case table) {
        List<JsonNode> events = Reading.of(table.table())
                .snapshot()
                .from(RowPosition.START)
                .map(event -> json(event.value()))
                .toList();
        assertThat(events).allMatch(event -> event.get("op").asString().equals("r"));
        assertThat(images(events, "after"))
                .containsExactlyInAnyOrderElementsOf(table.answers().get("snapshot"));
    }
}
