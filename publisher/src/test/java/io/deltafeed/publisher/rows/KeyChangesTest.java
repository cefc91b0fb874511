package io.deltafeed.publisher.rows;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.deltafeed.publisher.status.FeedStatus;
import io.deltafeed.testkit.FakeRegistry;
import io.deltafeed.testkit.KeyChanges;
import io.deltafeed.testkit.Mirror;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** Tables from real writers whose changes easily leave a mirror wrong, each in every format. */
class KeyChangesTest {
    private static final List<String> FORMATS = List.of("json", "connect-json", "avro");
    private static final List<String> TABLES = List.of(
            "rekey-order",
            "delete-without-key",
            "dedupe-deletes-key",
            "key-respelled",
            "key-update-order",
            "merged-keys");

    private static FakeRegistry registry;
    private static RowsRig rows;
    private static List<FeedStatus> stopped;

    @BeforeAll
    static void publish(@TempDir Path folder) throws IOException {
        registry = new FakeRegistry(null);
        rows = new RowsRig(folder);
        rows.rig.top.put("schemaRegistry", Map.of("url", registry.url()));
        for (String table : TABLES) {
            KeyChanges.unpack(table, folder);
            FORMATS.forEach(format -> configure(table, format));
        }
        KeyChanges.unpack("readded-logical-type", folder);
        configure("readded-logical-type", "avro");
        stopped = rows.rig.once();
    }

    @AfterAll
    static void stop() {
        rows.close();
        registry.close();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"rekey-order", "delete-without-key", "dedupe-deletes-key", "key-respelled", "key-update-order"})
    void theMirrorEqualsTheTable(String table) {
        for (String format : FORMATS) {
            rows.assertMirrors(
                    table + "-" + format,
                    KeyChanges.answers(table)
                            .get("snapshot")
                            .valueStream()
                            .map(Mirror::rowOf)
                            .toList());
        }
    }

    @Test
    void keysThatAnEncodingWouldMergeAndATypeThatComesBackStop() {
        assertThat(stopped)
                .extracting(FeedStatus::table, status -> status.problem().code())
                .containsExactlyInAnyOrder(
                        tuple("s.d.merged-keys-json", "DUPLICATE_KEY"),
                        tuple("s.d.merged-keys-connect-json", "DUPLICATE_KEY"),
                        tuple("s.d.merged-keys-avro", "DUPLICATE_KEY"),
                        tuple("s.d.readded-logical-type-avro", "SCHEMA_REFUSED"));
        assertThat(rows.records("merged-keys-json")).isEmpty();
    }

    @Test
    void aKeyThatKeepsOneOfItsRowsEndsWithThatRow() {
        assertThat(rows.operations("dedupe-deletes-key-json")).endsWith("d-d-c");
    }

    private static void configure(String table, String format) {
        JsonNode answers = KeyChanges.answers(table);
        rows.rig
                .publish(
                        table + "-" + format,
                        "lines",
                        false,
                        "from",
                        0,
                        "feed",
                        answers.get("feed"),
                        "rows",
                        Map.of("keys", answers.get("keys"), "format", format))
                .put("location", table);
    }
}
