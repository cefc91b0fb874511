package io.deltafeed.publisher.status;

import static io.deltafeed.publisher.Rig.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Json;
import io.deltafeed.log.DeltaTables;
import io.deltafeed.publisher.Rig;
import io.deltafeed.testkit.LogLines;
import io.deltafeed.testkit.TestLog;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PauseTest {
    private static final FeedStatus.Id LINES = new FeedStatus.Id("s.d.t", Part.LINES);
    private static final Instant COMMITTED = Instant.parse("2026-03-01T12:00:00Z");

    private final AtomicReference<Instant> now = new AtomicReference<>(COMMITTED);
    private final InstantSource clock = now::get;
    private final StatusBoard board = new StatusBoard(clock.withZone(ZoneOffset.UTC), new PublisherMetrics());

    @AutoClose
    final DeltaTables logs = new DeltaTables();

    @TempDir
    Path folder;

    private TestLog log;
    private Tracker tracker;

    @BeforeEach
    void commitVersionOne() throws IOException {
        log = TestLog.create(folder);
        log.append(1);
        Files.setLastModifiedTime(log.file(0), FileTime.from(COMMITTED.minusSeconds(3600)));
        Files.setLastModifiedTime(log.file(1), FileTime.from(COMMITTED));
        tracker = board.track(LINES.table(), LINES.part(), logs.open(Rig.filesAt(folder)));
    }

    @ParameterizedTest
    @CsvSource({
        ",, P7D",
        "interval 2 days,, P2D",
        "INTERVAL 10 WEEKS,, P30D",
        "interval 10 weeks, interval 365 days, P70D",
        ", 1 day 12 hours, PT36H",
        "interval 0 hours,, PT0S",
        "interval 1 month, soon, P7D",
        "interval -1 day, interval 99999999999999999999 days, P7D"
    })
    void theShorterRetentionOfTheLatestVersionCounts(String ofFiles, String ofLog, Duration expected) {
        Map<String, String> properties = new HashMap<>();
        properties.compute("delta.deletedFileRetentionDuration", (key, absent) -> ofFiles);
        properties.compute("delta.logRetentionDuration", (key, absent) -> ofLog);
        log.commit(TestLog.metadata("id", properties));

        pauseAt(0);

        assertThat(awaitHistory().pause().cleanableFrom()).isEqualTo(COMMITTED.plus(expected));
    }

    @Test
    void theWarningComesAtHalfTimeAndIsLoggedOnce() {
        pauseAt(0);
        FeedStatus early = awaitHistory();
        assertThat(early.state()).isEqualTo(State.PAUSED);
        assertThat(early.lagVersions()).isOne();
        assertThat(Json.MAPPER.valueToTree(early).get("pause")).hasToString("""
                {"cleanableFrom":"2026-03-08T12:00:00Z","secondsLeft":604800,"historyAtRisk":false,\
                "message":"Its unpublished history can be cleaned from 2026-03-08 12:00 UTC."}""");

        try (LogLines logged = new LogLines()) {
            now.set(COMMITTED.plus(Duration.ofHours(83)));
            assertThat(status().risksHistory()).isFalse();

            now.set(COMMITTED.plus(Duration.ofHours(84)));
            assertThat(board.metrics().scrape(List.of(status())).replaceAll("\\{.*}", ""))
                    .contains(
                            "deltafeed_publisher_paused 1.0",
                            "deltafeed_publisher_history_at_risk 1.0",
                            "deltafeed_publisher_history_left_seconds 302400.0",
                            "deltafeed_publisher_stopped 0.0");

            now.set(COMMITTED.plus(Duration.ofDays(8)));
            log.append(1);
            tracker.paused();
            assertThat(await().until(this::status, status -> status.lagVersions() == 2)
                            .pause()
                            .message())
                    .contains("since 2026-03-08 12:00 UTC", "Remove 'paused: true'");
            assertThat(logged.containing("at risk")).hasSize(1);
        }
    }

    @Test
    void aCommitThatIsGoneIsNotHiddenByAYoungerOne() throws IOException {
        log.append(1);
        log.append(1);
        Files.delete(log.file(1));

        pauseAt(0);

        assertThat(awaitHistory().risksHistory()).isTrue();
        assertThat(status().pause().message()).startsWith("Version 1 is not published, and can no longer be read.");
    }

    @Test
    void aDamagedLaterCommitDoesNotSilenceTheWarning() {
        log.commit("{");

        pauseAt(0);

        assertThat(awaitHistory().pause().cleanableFrom()).isEqualTo(COMMITTED.plus(Duration.ofDays(7)));
    }

    @Test
    void nothingIsAtRiskWhileNothingIsUnpublished() {
        now.set(COMMITTED.plus(Duration.ofDays(100)));

        pauseAt(1);

        FeedStatus status = await().until(this::status, FeedStatus::lagKnown);
        assertThat(status.state()).isEqualTo(State.PAUSED);
        assertThat(status.pause()).isEqualTo(new Pause.Outlook(null, null, false, null));
    }

    @Test
    void aTableThatHasNeverStartedIsPausedWithItsRows() {
        tracker.paused();

        Map<FeedStatus.Id, String> topics = Map.of(LINES, "lines", new FeedStatus.Id("s.d.t", Part.ROWS), "rows");
        assertThat(Overview.of(topics, board.reports(), List.of(), List.of(), null)
                        .tables())
                .map(FeedStatus::state, FeedStatus::lagKnown)
                .containsExactly(tuple(State.PAUSED, false), tuple(State.PAUSED, false));
    }

    @Test
    void aFaultShowsUntilTheNextLookAndKeepsTheWarning() {
        now.set(COMMITTED.plus(Duration.ofDays(6)));
        pauseAt(0);
        awaitHistory();

        tracker.failed(ErrorCode.STORAGE_UNAVAILABLE.error("Away."));
        assertThat(status().state()).isEqualTo(State.RETRYING);
        assertThat(status().risksHistory()).isTrue();

        tracker.paused();
        assertThat(status().state()).isEqualTo(State.PAUSED);
    }

    private void pauseAt(long version) {
        tracker.at(version, 0);
        tracker.paused();
    }

    private FeedStatus awaitHistory() {
        return await().until(this::status, status -> status.pause().message() != null);
    }

    /** As another publisher sees it, through the status topic's JSON. */
    private FeedStatus status() {
        Report report = Json.MAPPER.readValue(Json.MAPPER.writeValueAsBytes(tracker.report()), Report.class);
        return FeedStatus.of(LINES, "topic", report, null, now.get().toEpochMilli());
    }
}
