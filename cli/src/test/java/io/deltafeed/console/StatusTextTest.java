package io.deltafeed.console;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.publisher.status.FeedProgress;
import io.deltafeed.publisher.status.FeedStatus;
import io.deltafeed.publisher.status.Gap;
import io.deltafeed.publisher.status.Member;
import io.deltafeed.publisher.status.Overview;
import io.deltafeed.publisher.status.Part;
import io.deltafeed.publisher.status.Pause;
import io.deltafeed.publisher.status.Report;
import io.deltafeed.publisher.status.Slowdown;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class StatusTextTest {
    @Test
    void rowsThatAreNotWholeAreMarkedExplainedAndCounted() {
        FeedStatus.Id rows = new FeedStatus.Id("s.d.t", Part.ROWS);
        Report report = new Report(9L, 0, null, 9L, null, null, null, new Gap("LATE_START", "They began at 7."));
        StringWriter text = new StringWriter();

        StatusText.print(
                Overview.of(Map.of(rows, "topic"), Map.of(rows, report), List.of(), List.of(), null),
                0,
                new PrintWriter(text));

        assertThat(text.toString())
                .containsPattern("s.d.t \\(rows\\) +current, not whole +9")
                .contains("s.d.t (rows): not whole: LATE_START: They began at 7.", "1 table: 1 current; 1 not whole.");
    }

    @Test
    void aPublisherThatKafkaHoldsBackIsNamedWithTheCause() {
        Member throttled = new Member("id", "box:8081", null, null, List.of(), Slowdown.QUOTA, null);
        StringWriter text = new StringWriter();

        StatusText.print(new Overview(List.of(), List.of(throttled), List.of(), null), 1, new PrintWriter(text));

        assertThat(text.toString()).contains("Kafka is slow for box:8081: QUOTA: A quota", "producer_byte_rate");
    }

    @Test
    void progressHasABarAndAPauseSaysWhenItsHistoryCanBeCleaned() {
        FeedStatus.Id filling = new FeedStatus.Id("s.d.filling", Part.ROWS);
        FeedStatus.Id held = new FeedStatus.Id("s.d.held", Part.LINES);
        FeedProgress progress = new FeedProgress("snapshot", 0.29, 12_500L, 4500L, null);
        Pause pause = new Pause(0L, Duration.ofDays(7).toMillis(), null);
        Map<FeedStatus.Id, Report> reports = Map.of(
                filling, new Report(8L, 0, null, 9L, null, null, null, null, progress, null, null),
                held, new Report(7L, 0, null, 9L, null, null, null, null, null, pause, null));
        StringWriter text = new StringWriter();

        StatusText.print(
                Overview.of(Map.of(filling, "a", held, "b"), reports, List.of(), List.of(), null),
                1,
                new PrintWriter(text));

        assertThat(text.toString())
                .containsPattern("s.d.held +paused, history at risk +7 +9")
                .contains(
                        "s.d.filling (rows)  [#####...............] snapshot 29%, 12,500 records/s, 1 h 15 min left",
                        "s.d.held: history at risk: Its unpublished history has been open to cleaning since 1970-01-08 00:00 UTC.",
                        "2 tables: 1 paused, 1 behind; 1 with history at risk.");
    }
}
