package io.deltafeed.rows;

import static io.deltafeed.rows.HandmadeTable.field;
import static io.deltafeed.rows.HandmadeTable.removal;
import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.testkit.KeyChanges;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The rows that a version removes while it changes the schema are those that were published. */
class RemovedRowsTest {
    @TempDir
    Path folder;

    @Test
    void theyKeepAKeyThatTheNewTypeCannotHold() {
        Path root = KeyChanges.unpack("delete-without-key", folder);

        assertThat(Streamed.values(Streamed.of(root, "keys: [id]").events(3, 3)))
                .extracting(event -> event.at("/before/id").asLong())
                .containsExactlyInAnyOrder(2L, 5_000_000_000L);
        assertThat(Streamed.values(Streamed.of(root, "publish: {rows: {keys: [id], format: connect-json}}")
                        .events(3, 3)))
                .extracting(event -> event.at("/schema/fields/0/fields/0/type").asString())
                .containsExactly("int64", "int64");
    }

    @Test
    void theyAreReadUnderTheirOwnPartitioning() {
        assertThat(Streamed.values(
                        Streamed.of(KeyChanges.unpack("old-layout", folder), "").events(2, 2)))
                .filteredOn(event -> event.get("op").asString().equals("d"))
                .extracting(event -> event.at("/before/day").asString() + " "
                        + event.at("/before/region").asString())
                .containsExactlyInAnyOrder("2024-01-01 north", "2024-01-02 south");
    }

    @Test
    void theyAreReadUnderTheirOwnPhysicalNamesAndThePolicy() {
        HandmadeTable table = new HandmadeTable(folder);
        table.settings.put("delta.columnMapping.mode", "name");
        table.create(mapped("id", "a"), mapped("ssn", "b"));
        String old = table.file(
                "optional binary a (STRING); optional binary b (STRING);",
                List.of(row -> row.append("a", "1").append("b", "private")));
        table.log.commit(old);
        table.log.commit(table.metadata(mapped("id", "c"), mapped("ssn", "d")), removal(old));

        assertThat(Streamed.text(Streamed.of(folder, "").events(2, 2))).contains("{\"id\":\"1\",\"ssn\":\"private\"}");
        for (String policy : List.of("exclude: [ssn]", "mask: {ssn: nullify}", "mask: {ssn: hash}, hashKey: k")) {
            assertThat(Streamed.text(
                            Streamed.of(folder, "policy: {" + policy + "}").events(2, 2)))
                    .contains("\"id\":\"1\"")
                    .doesNotContain("private");
        }
    }

    private static String mapped(String name, String physicalName) {
        return field(name, "string", "{'delta.columnMapping.physicalName':'" + physicalName + "'}");
    }
}
