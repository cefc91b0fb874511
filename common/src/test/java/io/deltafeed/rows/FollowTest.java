package io.deltafeed.rows;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.TableName;
import io.deltafeed.log.Bound;
import io.deltafeed.log.DeltaTable;
import io.deltafeed.log.DeltaTables;
import io.deltafeed.log.Start;
import io.deltafeed.storage.LocalTables;
import io.deltafeed.testkit.RandomTable;
import io.deltafeed.testkit.TestLog;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FollowTest {
    private static final RowOptions KEYED =
            RowOptions.of(new TableName("s", "d", "t")).withKeys(List.of("id"));

    @TempDir
    Path folder;

    @AutoClose
    final DeltaTables tables = new DeltaTables();

    private RandomTable written;
    private DeltaTable table;

    @BeforeEach
    void create() {
        written = new RandomTable(folder.resolve("t"), 1);
        written.append(3);
        table = tables.open(LocalTables.at(written.root()));
    }

    /** Counts the events up to the end of a version. */
    private static int eventsThrough(long version, RowStream stream) {
        for (int events = 0; ; ) {
            try (EventBatch batch = stream.take()) {
                events += batch.size();
                if (batch.end().completeVersion() >= version) {
                    return events;
                }
            }
        }
    }

    private static void assertFails(RowStream stream, ErrorCode code) {
        assertThatThrownBy(() -> stream.events().toList())
                .isInstanceOfSatisfying(
                        DeltafeedException.class, e -> assertThat(e.code()).isEqualTo(code));
    }

    @Test
    void theFirstBatchTellsTheStartSoThatARestartMissesNothing() {
        String stored;
        try (RowStream stream = RowStream.follow(table, KEYED, Start.LATEST);
                EventBatch first = stream.take()) {
            assertThat(first.size()).isZero();
            stored = RowCursor.at(first.end(), KEYED).text();
        }
        long missed = written.append(2);

        try (RowStream stream = RowStream.follow(table, KEYED, RowCursor.parse(stored + "\n"))) {
            assertThat(eventsThrough(missed, stream)).isEqualTo(2);
            assertThat(stream.poll(Duration.ofMillis(50))).isNull();
            assertThat(eventsThrough(written.append(4), stream)).isEqualTo(4);
        }
    }

    @Test
    void theEarliestRowsOfALateFeedBeginWithASnapshot() {
        HandmadeTable late = new HandmadeTable(folder.resolve("late"));
        String feedOn = late.metadata(HandmadeTable.field("id", "long"));
        late.log.commit(
                TestLog.protocol(),
                feedOn.replace("delta.enableChangeDataFeed", "other"),
                late.file("required int64 id;", List.of(row -> row.append("id", 1L))));
        long turnedOn = late.log.commit(feedOn);

        try (RowStream stream =
                RowStream.follow(tables.open(LocalTables.at(folder.resolve("late"))), KEYED, Start.EARLIEST)) {
            assertThat(eventsThrough(turnedOn, stream)).isEqualTo(1);
        }
    }

    @Test
    void aTableThatIsReplacedWhileTheStreamWaitsEndsIt() throws IOException {
        RandomTable other = new RandomTable(folder.resolve("other"), 2);
        other.append(1);
        RowStream stream = RowStream.follow(table, KEYED, Start.EARLIEST);
        eventsThrough(1, stream);

        String commit = "_delta_log/%020d.json".formatted(1);
        Files.move(other.root().resolve(commit), written.root().resolve(commit), StandardCopyOption.ATOMIC_MOVE);

        assertFails(stream, ErrorCode.TABLE_REPLACED);
    }

    @Test
    void aCursorOfOtherKeysAndAStartWithUnknownKeysAreRefused() {
        RowCursor stored = RowCursor.at(StreamPosition.before(table, 1), KEYED);

        assertThatThrownBy(() -> RowStream.follow(table, KEYED.withKeys(List.of()), stored))
                .hasMessageContaining("out of date");
        assertFails(
                RowStream.follow(table, KEYED.withKeys(List.of("misspelt")), Start.LATEST),
                ErrorCode.KEY_COLUMN_MISSING);
    }

    @Test
    void itEndsAtAVersionOrATimeThatIsStillToCome() {
        RowCursor start = RowCursor.at(StreamPosition.before(table, 1), KEYED);
        RowStream untilVersion = RowStream.follow(table, KEYED, start, Optional.of(new Bound.Version(2)));
        written.append(2);
        written.append(4);

        assertThat(untilVersion.events().toList()).hasSize(5);
        assertThat(RowStream.follow(
                                table,
                                KEYED,
                                start,
                                Optional.of(new Bound.Time(Instant.now().plusSeconds(1))))
                        .events()
                        .toList())
                .hasSize(9);
    }

    @Test
    void closingReleasesAThreadThatWaits() {
        RowStream stream = RowStream.follow(table, KEYED, Start.EARLIEST);
        eventsThrough(1, stream);
        CompletableFuture<EventBatch> waiting = CompletableFuture.supplyAsync(stream::take);

        stream.close();

        assertThat(waiting.join()).isNull();
        await().until(() -> table.budget().usedBytes() == 0);
    }
}
