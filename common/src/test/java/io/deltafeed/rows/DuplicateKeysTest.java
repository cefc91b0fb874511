package io.deltafeed.rows;

import static io.deltafeed.rows.HandmadeTable.field;
import static io.deltafeed.rows.HandmadeTable.removal;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.TableName;
import io.deltafeed.log.DeltaTable;
import io.deltafeed.log.DeltaTables;
import io.deltafeed.runtime.HeapPlan;
import io.deltafeed.runtime.Machine;
import io.deltafeed.runtime.MemoryBudget;
import io.deltafeed.storage.LocalTables;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.parquet.example.data.Group;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Different rows with one key stop a table, wherever they are, and so does a value that an encoding would lose. */
class DuplicateKeysTest {
    private static final String PRIVATE = "a-private-key";
    private static final RowOptions KEYED =
            RowOptions.of(new TableName("s", "d", "t")).withKeys(List.of("id"));

    @TempDir
    Path folder;

    private HandmadeTable table;

    @BeforeEach
    void start() {
        table = new HandmadeTable(folder);
        table.create(field("id", "string"), field("v", "long"));
    }

    @Test
    void nothingIsSentOfASmallVersionOrSnapshotAndNoValueIsQuoted() {
        String first = file(Stream.of(row("other", 0), row(PRIVATE, 1)));
        table.log.commit(first, file(Stream.of(row(PRIVATE, 2))));
        table.log.commit(removal(first), file(Stream.of(row(PRIVATE, 3), row(PRIVATE, 4))));
        DeltaTable deltaLog = open(64 << 20);

        for (StreamPosition start : List.of(
                StreamPosition.before(deltaLog, 1),
                StreamPosition.before(deltaLog, 2),
                StreamPosition.snapshotOf(deltaLog, 2))) {
            List<RowEvent> events = new ArrayList<>();
            assertStops(
                    () -> RowStream.open(deltaLog, KEYED, start, 2).events().forEach(events::add),
                    ErrorCode.DUPLICATE_KEY,
                    "[id]");
            assertThat(events).isEmpty();
            assertThat(RowStream.open(deltaLog, KEYED.withDuplicateKeys(DuplicateKeys.ALLOW), start, 2)
                            .events()
                            .toList())
                    .isNotEmpty();
        }
    }

    @Test
    void equalRowsAreNoDuplicate() {
        table.log.commit(file(Stream.of(row("a", 1), row("a", 1))));

        assertThat(Streamed.of(folder, "keys: [id]").events()).hasSize(2);
    }

    /** The keys do not fit the budget, so they go through spill files. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aLargeVersionNeverEndsHoweverOftenItIsResumed(boolean isSnapshot) {
        table.parquet = builder -> builder.withPageRowCountLimit(1000).withDictionaryEncoding(false);
        table.log.commit(
                file(Stream.of(row(PRIVATE, 1))),
                file(IntStream.range(0, 60_000).mapToObj(i -> row("key " + i * 7919 % 60_000, i))),
                file(Stream.of(row(PRIVATE, 2))));
        DeltaTable deltaLog = open(3 << 20);
        StreamPosition position =
                isSnapshot ? StreamPosition.snapshotOf(deltaLog, 1) : StreamPosition.before(deltaLog, 1);
        try (EventCursor cursor = new EventCursor(RowStream.open(deltaLog, KEYED, position, 1), position)) {
            for (int taken = 0; taken < 50_000; taken++) {
                assertThat(cursor.await(Duration.ofMinutes(1))).isTrue();
                cursor.take();
            }
            position = cursor.position();
        }

        StreamPosition inside = position;
        assertStops(
                () -> RowStream.open(deltaLog, KEYED, inside, 1).events().toList(),
                ErrorCode.DUPLICATE_KEY,
                "ersion 1");
        await().until(() -> deltaLog.budget().usedBytes() == 0);
    }

    @Test
    void theLastRecordOfAKeyThatLosesOneRowIsItsOtherRow() {
        String kept = file(Stream.of(row("a", 1)));
        String lost = file(Stream.of(row("a", 2)));
        table.log.commit(kept);
        table.log.commit(lost);
        table.log.commit(removal(kept), removal(lost), file(Stream.of(row("a", 1))));

        assertThat(Streamed.values(Streamed.of(folder, "publish: {feed: files, rows: {keys: [id]}}")
                        .events(3, 3)))
                .extracting(event -> event.get("op").asString() + event.findValue("v"))
                .containsExactly("d2", "d1", "c1");
    }

    @Test
    void connectJsonKeepsMicrosecondsAndStopsAtNanUnlessItIsToldOtherwise() {
        table.log.commit(table.metadata(field("at", "timestamp"), field("readings", HandmadeTable.array("double"))));
        String fields = "optional int64 at (TIMESTAMP(MICROS,true)); repeated double readings;";
        table.log.commit(table.file(fields, List.of(row -> row.append("at", 1001L))));
        table.log.commit(table.file(
                fields, List.of(row -> row.append("at", 1002L).append("readings", Double.NaN))));
        Function<String, List<RowEvent>> with = settings -> Streamed.of(
                        folder, "publish: {rows: {keys: [at], format: connect-json, %s}}".formatted(settings))
                .events(2, 3);

        assertStops(() -> with.apply(""), ErrorCode.FORMAT_CANNOT_CARRY, "'readings' holds NaN");
        assertThat(with.apply("nan: null"))
                .extracting(event -> Reading.json(event.key()).at("/payload/at").asLong())
                .containsExactly(1001L, 1002L);
        assertStops(
                () -> with.apply("nan: null, timestamps: millis"), ErrorCode.DUPLICATE_KEY, "'at' holds microseconds");
        assertThat(with.apply("nan: 'null', timestamps: millis, duplicateKeys: allow"))
                .hasSize(2);
        assertThat(Streamed.text(with.apply("nested: json"))).contains("NaN");
    }

    private DeltaTable open(long budgetBytes) {
        return new DeltaTables(new HeapPlan(new MemoryBudget(budgetBytes), 1 << 20, 0), Machine.real())
                .open(LocalTables.at(folder));
    }

    private String file(Stream<Consumer<Group>> rows) {
        return table.file("optional binary id (STRING); optional int64 v;", rows.toList());
    }

    private static Consumer<Group> row(String id, long value) {
        return row -> row.append("id", id).append("v", value);
    }

    private static void assertStops(ThrowingCallable reading, ErrorCode code, String words) {
        assertThatThrownBy(reading)
                .hasMessageContaining(words)
                .hasMessageNotContaining(PRIVATE)
                .isInstanceOfSatisfying(
                        DeltafeedException.class, e -> assertThat(e.code()).isEqualTo(code));
    }
}
