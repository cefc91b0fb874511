package io.deltafeed.rows;

import static io.deltafeed.rows.HandmadeTable.field;
import static io.deltafeed.rows.HandmadeTable.removal;
import static io.deltafeed.rows.Reading.json;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.deltafeed.core.Feed;
import io.deltafeed.testkit.Corpus;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.parquet.example.data.Group;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KeysAndColumnsTest {
    @TempDir
    Path folder;

    private HandmadeTable table;

    @BeforeEach
    void start() {
        table = new HandmadeTable(folder);
        table.create(field("id", "integer"), field("v", "string"));
    }

    @Test
    void anUpdateIsOneEventInDebeziumsEnvelope() {
        String old = rows("7a");
        table.log.commit(old);
        long version = table.log.commit(rows("7b"), removal(old));
        Reading reading = table.reading().withKeys("ID");

        assertThat(reading.events(version)).singleElement().satisfies(event -> {
            assertThat(new String(event.key(), UTF_8)).isEqualTo("{\"id\":7}");
            assertThat(new String(event.value(), UTF_8)).isEqualTo("""
                    {"before":{"id":7,"v":"a"},"after":{"id":7,"v":"b"},"op":"u","ts_ms":%d,"source":\
                    {"connector":"deltafeed","table":"s.d.t","version":2,"ts_ms":%d,"db":"s","schema":"d","collection":"t"}}""".formatted(
                            Reading.NOW, reading.table().commit(version).timestampMillis()));
        });
    }

    @Test
    void aKeyWithSeveralRowsGetsItsDeletesAndThenItsCreates() {
        String old = rows("1b", "1d", "1e", "2a");
        table.log.commit(old);
        long version = table.log.commit(rows("1a", "1c", "1e", "2a"), removal(old));
        Reading reading = table.reading().withKeys("id").allowingDuplicates();

        assertThat(brief(reading, version)).containsExactly("d b", "d d", "d e", "c a", "c c", "c e", "u aa");
        assertThat(brief(reading.withFeed(Feed.FILES), version)).containsExactly("d b", "d d", "c a", "c c");
    }

    @Test
    void aTableWithoutAChangeFeedGivesItsTrueChanges() {
        Reading withFeed = Reading.of(Corpus.unpack("key-change", folder)).withKeys("id");
        for (long version = 1; version <= withFeed.table().latestVersion(); version++) {
            assertThat(withFeed.withFeed(Feed.FILES).values(version))
                    .isNotEmpty()
                    .containsExactlyInAnyOrderElementsOf(withFeed.values(version));
        }
    }

    @Test
    void aReplacedSchemaLeavesNoKeyBehindAndNullsWhatNoLongerFits() {
        String old = rows("1a");
        table.log.commit(old);
        String replacement = table.file("optional binary id (STRING);", List.of(row -> row.append("id", "1")));
        long version =
                table.log.commit(table.metadata(field("id", "string"), field("v", "long")), replacement, removal(old));

        assertThat(table.reading().withKeys("id").events(version))
                .extracting(
                        event -> json(event.key()) + " " + json(event.value()).get("before") + " " + event.endsKey())
                .containsExactly("{\"id\":1} {\"id\":1,\"v\":null} true", "{\"id\":\"1\"} null false");
    }

    @Test
    void aRowIsNoCopyMerelyBecauseItsOldValuesAreUnreadable() {
        String old = rows("1a");
        table.log.commit(old);
        String replacement = table.file("optional int32 id;", List.of(row -> row.append("id", 1)));
        long version =
                table.log.commit(table.metadata(field("id", "integer"), field("v", "long")), replacement, removal(old));

        assertThat(brief(table.reading().withKeys("id").withFeed(Feed.FILES), version))
                .containsExactly("u ");
    }

    @Test
    void columnsLimitsBothImagesAndSparesReadingTheOthers() {
        String unreadable = field("place", "geometry(OGC:CRS84)");
        table.log.commit(table.metadata(field("id", "integer"), field("v", "string"), unreadable));
        String fields = "optional int32 id; optional binary place;";
        String old = table.file(fields, List.of(row -> row.append("id", 1).append("place", "x")));
        table.log.commit(old);
        long version = table.log.commit(table.file(fields, List.of(row -> row.append("id", 1))), removal(old));

        assertThat(table.reading().withKeys("id").withColumns("Id", "later").values(version))
                .extracting(event -> event.get("before") + " " + event.get("after"))
                .containsExactly("{\"id\":1} {\"id\":1}");
        assertThatThrownBy(() -> table.reading().values(version)).hasMessageContainingAll("place", "rows.columns");
    }

    /** Each is a digit for {@code id} and a letter for {@code v}. */
    private String rows(String... rows) {
        return table.file(
                "optional int32 id; optional binary v (STRING);",
                Stream.of(rows)
                        .<Consumer<Group>>map(text ->
                                row -> row.append("id", text.charAt(0) - '0').append("v", text.substring(1)))
                        .toList());
    }

    private static List<String> brief(Reading reading, long version) {
        return reading.values(version).stream()
                .map(event ->
                        event.get("op").asString() + " " + event.at("/before/v").stringValue("")
                                + event.at("/after/v").stringValue(""))
                .toList();
    }
}
