package io.deltafeed.publisher.status;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;

class OverviewTest {
    private static final FeedStatus.Id LINES = new FeedStatus.Id("s.d.t", Part.LINES);
    private static final FeedStatus.Id ROWS = new FeedStatus.Id("s.d.t", Part.ROWS);
    private static final Problem AWAY = new Problem("KAFKA_UNAVAILABLE", "Away.", true);
    private static final Problem STOP = new Problem("LOG_CORRUPT", "Corrupt.", false);

    @Test
    void whateverIsReportedNothingLooksBetterThanItIs() {
        Random random = new Random(1);
        Set<State> seen = EnumSet.noneOf(State.class);
        Map<FeedStatus.Id, String> topics = new LinkedHashMap<>();
        List.of(LINES, ROWS).forEach(id -> topics.put(id, "topic"));
        for (int round = 0; round < 5000; round++) {
            long linesVersion = random.nextInt(3);
            Report ofLines = report(random, linesVersion);
            Report ofRows = report(random, linesVersion - random.nextInt(2));
            Problem kafka = random.nextInt(5) == 0 ? AWAY : null;

            List<FeedStatus> both = Overview.of(
                            topics, Map.of(LINES, ofLines, ROWS, ofRows), List.of(), List.of(), kafka)
                    .tables();

            FeedStatus lines = both.get(0);
            FeedStatus rows = both.get(1);
            String given = ofLines + " " + ofRows + " " + kafka;
            seen.add(rows.state());
            if (rows.state() == State.CURRENT && rows.version() == linesVersion) {
                assertThat(lines.state()).as(given).isEqualTo(State.CURRENT);
            }
            if (ofRows.hasStopped()
                    || (ofLines.hasStopped()
                            && rows.version() == linesVersion
                            && ofRows.problem() == null
                            && kafka == null)) {
                assertThat(rows.state()).as(given).isEqualTo(State.STOPPED);
            }
            assertThat(both).as(given).allSatisfy(status -> {
                assertThat(kafka == null || status.problem() != null).isTrue();
                if (status.state() != State.PAUSED) {
                    assertThat(status.lagKnown() && status.lagVersions() == 0)
                            .isEqualTo(status.state() == State.CURRENT);
                }
                assertThat(status.pause() != null && status.problem() == null)
                        .isEqualTo(status.state() == State.PAUSED);
            });
        }
        assertThat(seen).containsExactlyInAnyOrder(State.values());
    }

    private static Report report(Random random, long version) {
        Problem problem = Arrays.asList(null, null, AWAY, STOP).get(random.nextInt(4));
        Long latest = random.nextInt(4) == 0 ? null : Long.valueOf(version + random.nextInt(3));
        Pause pause = random.nextInt(5) == 0 ? Pause.NO_HISTORY : null;
        return new Report(version, 0, problem, latest, 0L, 0L, null, null, null, pause, null);
    }
}
