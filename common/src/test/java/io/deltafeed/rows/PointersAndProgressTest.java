package io.deltafeed.rows;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.deltafeed.core.TableName;
import io.deltafeed.log.DeltaTable;
import io.deltafeed.rows.pairing.Spill;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.parquet.example.data.Group;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a sink learns of a large version beside its events: where its awkward rows are stored, and how far it has got. */
class PointersAndProgressTest {
    private static final int ROWS = 40_000;
    private static final String FIELDS = "optional int64 id; optional double level;";

    @TempDir
    Path folder;

    private DeltaTable table;
    private RowOptions options;

    /** Version 1 has two files. Version 2 rewrites them backwards into one, without each tenth id. */
    @BeforeEach
    void createTable() {
        HandmadeTable made = new HandmadeTable(folder.resolve("t"));
        made.create(HandmadeTable.field("id", "long"), HandmadeTable.field("level", "double"));
        String first = made.file(FIELDS, rows(LongStream.range(0, ROWS / 4), 1));
        String second = made.file(FIELDS, rows(LongStream.range(ROWS / 4, ROWS), 1));
        made.log.commit(first, second);
        made.log.commit(
                HandmadeTable.removal(first),
                HandmadeTable.removal(second),
                made.file(FIELDS, rows(rewrittenIds(), 2)));
        table = made.reading().table();
        options = RowOptions.of(new TableName("s", "d", "t"))
                .withKeys(List.of("id"))
                .withForm(EventForm.of(EventForm.Format.CONNECT_JSON))
                .withSpill(new Spill(256 << 10, folder))
                .withRejectsAbove(1 << 20);
    }

    @Test
    void pointersComeThroughASortThatSpills() {
        List<Long> ids = rewrittenIds().boxed().toList();
        List<RowPointer> pointers = new ArrayList<>();

        read(
                StreamPosition.before(table, 2),
                2,
                batch -> IntStream.range(0, batch.size())
                        .mapToObj(i -> batch.pointerTo(i, true))
                        .filter(Objects::nonNull)
                        .forEach(pointers::add));

        assertThat(pointers)
                .containsExactlyInAnyOrderElementsOf(IntStream.range(0, ids.size())
                        .filter(row -> isNan(ids.get(row), 2))
                        .mapToObj(row -> new RowPointer(
                                "2.parquet",
                                row,
                                "{\"id\":" + ids.get(row) + "}",
                                "The column 'level' holds NaN, which connect-json cannot carry."))
                        .toList());
    }

    @ParameterizedTest
    @CsvSource({"1, false", "2, false", "2, true"})
    void theShareSentFollowsTheEvents(long version, boolean isSnapshot) {
        long events = isSnapshot ? rewrittenIds().count() : ROWS;
        long[] sent = {0};

        read(
                isSnapshot ? StreamPosition.snapshotOf(table, version) : StreamPosition.before(table, version),
                version,
                batch -> {
                    if (batch.size() > 0) {
                        Awaitility.await().pollDelay(Duration.ZERO).until(() -> batch.shareSentWith(batch.size()) > 0);
                        assertThat(batch.shareSentWith(batch.size() / 2))
                                .isCloseTo((sent[0] + batch.size() / 2.0) / events, within(0.05));
                        sent[0] += batch.size();
                    }
                });

        assertThat(sent[0]).isEqualTo(events);
    }

    @Test
    void aSortTellsHowFarItHasGotBeforeItsFirstEvent() {
        List<Double> shares = new ArrayList<>();

        try (RowStream stream = RowStream.open(table, options, StreamPosition.before(table, 2), 2)) {
            EventBatch first = null;
            while (first == null) {
                stream.shareSorted().ifPresent(shares::add);
                first = stream.poll(Duration.ofNanos(100_000));
            }
            first.close();
        }

        assertThat(shares)
                .isSorted()
                .allMatch(share -> share >= 0 && share <= 1)
                .anyMatch(share -> share > 0);
    }

    private void read(StreamPosition from, long version, Consumer<EventBatch> sink) {
        try (RowStream stream = RowStream.open(table, options, from, version)) {
            for (EventBatch batch = stream.take(); batch != null; batch = stream.take()) {
                sink.accept(batch);
                batch.close();
            }
        }
    }

    private static LongStream rewrittenIds() {
        return LongStream.range(0, ROWS).map(id -> ROWS - 1 - id).filter(id -> id % 10 != 0);
    }

    private static boolean isNan(long id, int version) {
        return (id + version) % 97 == 0;
    }

    private static List<Consumer<Group>> rows(LongStream ids, int version) {
        return ids.<Consumer<Group>>mapToObj(id ->
                        row -> row.append("id", id).append("level", isNan(id, version) ? Double.NaN : version))
                .toList();
    }
}
