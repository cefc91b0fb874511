package io.deltafeed.rows;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.deltafeed.testkit.Corpus;
import io.deltafeed.testkit.TrackedTables;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

class RowIdsTest {
    private static final String BY_ID = "keys: [_row_id], publish: {feed: files, rows: {}}";

    @TempDir
    Path folder;

    @ParameterizedTest
    @MethodSource("io.deltafeed.testkit.TrackedTables#names")
    void eachVersionHasTheDifferencesBySparksRowIds(String name) {
        Streamed reading = Streamed.of(TrackedTables.unpack(name, folder), BY_ID);
        JsonNode answers = TrackedTables.answers(name);

        assertThat(answers.get("changes")).hasSize((int) reading.table().latestVersion() + 1);
        answers.get("changes")
                .forEachEntry((version, expected) -> assertThat(
                                Streamed.values(reading.events(Long.parseLong(version), Long.parseLong(version))))
                        .as("version " + version)
                        .<JsonNode>extracting(event -> ((ObjectNode) event).retain("before", "after"))
                        .containsExactlyInAnyOrderElementsOf(expected));
        assertThat(Streamed.values(reading.snapshot()))
                .<JsonNode>extracting(event -> event.get("after"))
                .containsExactlyInAnyOrderElementsOf(answers.get("snapshot"));
    }

    @Test
    void theIdsAreAColumnOnlyWhereTheyAreNamed() {
        Path table = TrackedTables.unpack("tracked-vectors", folder);

        assertThat(Streamed.text(
                        Streamed.of(table, "publish: {feed: files, rows: {}}").events()))
                .contains("ant")
                .doesNotContain("_row_id");
        assertThat(Streamed.text(Streamed.of(table, "publish: {feed: files, rows: {columns: [name, _row_id]}}")
                        .events()))
                .contains("{\"name\":\"ant\",\"_row_id\":0}");
    }

    @Test
    void withoutTrackingOrUnderTheChangeFeedTheKeyIsRefusedByName() {
        assertThatThrownBy(Streamed.of(Corpus.unpack("orders", folder), BY_ID)::events)
                .hasMessageContaining("needs row tracking");
        assertThatThrownBy(Streamed.of(Corpus.unpack("row-tracking", folder), "keys: [_row_id]")::events)
                .hasMessageContaining("needs 'feed: auto' or 'feed: files'");
    }
}
