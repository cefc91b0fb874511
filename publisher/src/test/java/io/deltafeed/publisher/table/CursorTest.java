package io.deltafeed.publisher.table;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.deltafeed.core.Json;
import io.deltafeed.log.Anchor;
import io.deltafeed.log.SnapshotPin;
import io.deltafeed.rows.RowPosition;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Every release must read each {@code cursors-format-N.jsonl}. Add fixtures; never change one. */
class CursorTest {
    private static final Anchor ANCHOR = new Anchor(7, "table-id", "digest");
    private static final RowTarget TARGET = new RowTarget(
            "orders.rows", "topic-id", 3, List.of("id"), List.of("id", "status"), "changes", "json", null, null, null);

    private static final List<Cursor> FORMAT_1 = List.of(
            new Cursor(1, 0, ANCHOR, null, null, TARGET, null, null, null),
            new Cursor(1, 0, ANCHOR, new RowPosition(true, 12, 1), null, TARGET, null, null, null),
            new Cursor(
                    1,
                    2,
                    ANCHOR,
                    new RowPosition(false, 3, 400),
                    new SnapshotPin(7, "", "fingerprint"),
                    TARGET,
                    null,
                    null,
                    null),
            new Cursor(1, 1, Cursor.lost(1).anchor(), null, null, null, null, null, null));

    @Test
    void format1IsReadAndWritten() throws IOException {
        List<String> stored = fixture(1);
        assertThat(stored).map(CursorTest::read).isEqualTo(FORMAT_1);
        assertThat(FORMAT_1)
                .map(cursor -> Json.MAPPER.readTree(cursor.toJson()))
                .isEqualTo(stored.stream().map(Json.MAPPER::readTree).toList());
        assertThat(FORMAT_1).map(Cursor::nextVersion).containsExactly(8L, 7L, 7L, 0L);
    }

    @Test
    void format2IsReadAndWritten() throws IOException {
        String stored = fixture(2).get(0);
        Cursor cursor = read(stored);
        assertThat(cursor.position().pass()).isEqualTo(RowPosition.Pass.REST);
        assertThat(read(fixture(2).get(1)).convergence().earlierTopics()).containsExactly("orders.old");
        assertThat(fixture(2))
                .allSatisfy(each ->
                        assertThat(Json.MAPPER.readTree(read(each).toJson())).isEqualTo(Json.MAPPER.readTree(each)));
    }

    @Test
    void anUnknownFieldIsIgnoredAndALaterFormatRefused() throws IOException {
        String stored = fixture(1).get(0);
        assertThat(read(stored.replace("\"epoch\"", "\"new\":{},\"epoch\""))).isEqualTo(FORMAT_1.get(0));
        assertThatThrownBy(() -> read(stored.replace("\"format\":1", "\"format\":3")))
                .hasMessageContaining("Upgrade");
        assertThatThrownBy(() -> read("{\"format\":1,\"epoch\":0}"))
                .hasMessageContaining("not one that deltafeed wrote");
    }

    private static Cursor read(String json) {
        return Cursor.fromJson(json.getBytes(UTF_8));
    }

    private static List<String> fixture(int format) throws IOException {
        try (InputStream in = CursorTest.class.getResourceAsStream("/cursors-format-" + format + ".jsonl")) {
            return new String(in.readAllBytes(), UTF_8).lines().toList();
        }
    }
}
