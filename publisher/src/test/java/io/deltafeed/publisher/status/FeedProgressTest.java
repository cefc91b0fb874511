package io.deltafeed.publisher.status;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Json;
import io.deltafeed.log.DeltaTables;
import io.deltafeed.publisher.Rig;
import io.deltafeed.rows.VersionProgress;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.List;
import java.util.OptionalDouble;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Drives a tracker as the lines and the rows do, on a clock of its own. */
class FeedProgressTest {
    private static final FeedStatus.Id ID = new FeedStatus.Id("s.d.t", Part.ROWS);

    private final AtomicLong now = new AtomicLong(1_700_000_000_000L);
    private final InstantSource clock = () -> Instant.ofEpochMilli(now.get());
    private final StatusBoard board = new StatusBoard(clock.withZone(ZoneOffset.UTC), new PublisherMetrics());

    @AutoClose
    final DeltaTables logs = new DeltaTables();

    private Tracker tracker;
    private long rowsSent;

    @BeforeEach
    void takeTheTable(@TempDir Path folder) {
        tracker = board.track(ID.table(), ID.part(), logs.open(Rig.filesAt(folder)));
        tracker.at(9, 0);
        tracker.latest(10);
        tracker.healthy();
    }

    @Test
    void aSnapshotsRateAndTimeLeftFollowAChangedLimit() {
        send(true, 1, 1000);
        assertThat(progress().describe()).isEqualTo("snapshot 1%, time left unknown");

        send(true, 19, 1000);
        assertThat(progress().describe()).isEqualTo("snapshot 20%, 1,000 records/s, 80 s left");

        send(true, 10, 100);
        assertThat(progress().describe()).isEqualTo("snapshot 21%, 100 records/s, 13 min left");
    }

    @Test
    void aResumedSnapshotDoesNotTakeItsEarlierShareForSpeed() {
        tracker.within(new VersionProgress(10, true, 0, OptionalDouble.empty()));
        now.addAndGet(1000);
        rowsSent = 60_000;
        send(true, 4, 1000);

        assertThat(progress().secondsLeft()).isCloseTo(36, within(1L));
    }

    @Test
    void aStandstillHasNoTimeLeftAndCausesNoNewReports() {
        send(true, 5, 1000);
        now.addAndGet(11_000);
        Report report = tracker.report();
        now.addAndGet(1000);

        assertThat(progress().describe()).isEqualTo("snapshot 5%, 0 records/s, time left unknown");
        assertThat(tracker.report()).isEqualTo(report);
    }

    @Test
    void aLongSortShowsHowFarItIsAndDoesNotCountAgainstThePaceAfterIt() {
        for (int second = 1; second <= 8; second++) {
            now.addAndGet(1000);
            tracker.within(new VersionProgress(10, false, 0, OptionalDouble.of(second / 10.0)));
        }
        assertThat(progress().describe()).isEqualTo("backlog 0%, sorting 80%");
        assertThat(progress().secondsLeft()).isNull();
        assertThat(gauges())
                .contains("deltafeed_publisher_progress_sorted_ratio 0.8")
                .noneMatch(line -> line.contains("left"));

        send(false, 4, 10_000);
        assertThat(progress().sorted()).isNull();
        assertThat(progress().secondsLeft()).isCloseTo(6, within(1L));
    }

    @Test
    void aBacklogCountsVersionsSinceItBeganAndTheShareOfTheCurrentOne() {
        tracker.latest(9);
        tracker.latest(49);
        for (long version = 10; version < 20; version++) {
            now.addAndGet(1000);
            tracker.committed(50);
            tracker.at(version, 0);
        }
        assertThat(gauges())
                .containsExactlyInAnyOrder(
                        "deltafeed_publisher_progress_ratio 0.25",
                        "deltafeed_publisher_progress_records_per_second 50.0",
                        "deltafeed_publisher_progress_left_seconds 30.0");

        tracker.within(new VersionProgress(20, false, 0.4, OptionalDouble.empty()));
        assertThat(progress().done()).isEqualTo(0.26);

        tracker.at(49, 0);
        assertThat(progress()).isNull();
        assertThat(gauges()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"0, 20", "1, 50", "2,", "3,"})
    void newCommitsCountAgainstTheTimeLeft(int commitsPerSecond, Long secondsLeft) {
        for (int second = 1; second <= 10; second++) {
            now.addAndGet(1000);
            tracker.latest(69 + commitsPerSecond * second);
            tracker.at(9 + 2 * second, 0);
        }

        assertThat(progress().secondsLeft()).isEqualTo(secondsLeft);
    }

    @Test
    void aBusyTableThatIsNeverQuiteCurrentShowsProgressOnlyWhileItFallsBehind() {
        Random random = new Random(1);
        long latest = 10;
        long version = 9;
        for (int step = 0; step < 900; step++) {
            boolean isHeldUp = step >= 300 && step < 400;
            now.addAndGet(100);
            tracker.latest(++latest);
            version = isHeldUp ? version : Math.max(version, Math.min(version + 3, latest - 1 - random.nextInt(5)));
            tracker.at(version, 0);

            if (step < 320 || step > 500) {
                assertThat(progress()).as("at step %d", step).isNull();
            } else if (step > 340 && step < 440) {
                assertThat(progress().done()).as("at step %d", step).isBetween(0.0, 1.0);
            }
        }
    }

    @Test
    void aSnapshotThatHealsIsNotCurrent() {
        tracker.at(10, 0);
        send(true, 3, 1000);
        assertThat(status().state()).isEqualTo(State.BEHIND);
        assertThat(progress().done()).isEqualTo(0.03);

        tracker.within(null);
        assertThat(status().state()).isEqualTo(State.CURRENT);
        assertThat(progress()).isNull();
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void aSnapshotEndsWhenThePositionLeavesIt(int epoch) {
        send(true, 3, 1000);

        tracker.at(10, epoch);

        assertThat(status().state()).isEqualTo(State.CURRENT);
    }

    @Test
    void aMoveStartsTheCountAnewAndAFaultHidesIt() {
        tracker.latest(29);
        tracker.at(19, 0);
        tracker.at(19, 1);
        now.addAndGet(5000);
        assertThat(progress().done()).isZero();

        tracker.failed(ErrorCode.STORAGE_UNAVAILABLE.error("Away."));
        assertThat(progress()).isNull();
    }

    /** Version 10 has 100,000 rows, and is committed twice a second. */
    private void send(boolean isSnapshot, int seconds, int rowsPerSecond) {
        for (int step = 0; step < 2 * seconds; step++) {
            now.addAndGet(500);
            rowsSent += rowsPerSecond / 2;
            tracker.committed(rowsPerSecond / 2);
            tracker.within(new VersionProgress(10, isSnapshot, rowsSent / 100_000.0, OptionalDouble.empty()));
        }
    }

    /** As another publisher sees it, through the status topic's JSON. */
    private FeedStatus status() {
        Report report = Json.MAPPER.readValue(Json.MAPPER.writeValueAsBytes(tracker.report()), Report.class);
        return FeedStatus.of(ID, "topic", report, null, now.get());
    }

    private FeedProgress progress() {
        return status().progress();
    }

    private List<String> gauges() {
        return board.metrics()
                .scrape(List.of(status()))
                .lines()
                .filter(line -> line.startsWith("deltafeed_publisher_progress"))
                .map(line -> line.replaceFirst("\\{.*}", ""))
                .toList();
    }
}
