package io.deltafeed.publisher.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.publisher.status.FeedStatus;
import io.deltafeed.publisher.status.Member;
import io.deltafeed.publisher.status.Part;
import io.deltafeed.publisher.status.Problem;
import io.deltafeed.publisher.status.Report;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class StatusRecordsTest {
    private static final FeedStatus.Id ROWS = new FeedStatus.Id("s.d.t", Part.ROWS);
    private final StatusRecords stored = new StatusRecords();

    @Test
    void aStopOfTheFirstReleaseIsAReportWithoutAnOwner() {
        stored.put("s.d.t/rows", """
                {"version":7,"epoch":2,"problem":{"code":"FILE_MISSING","message":"Gone.","passing":false}}""".getBytes(UTF_8));

        assertThat(stored.reports())
                .isEqualTo(Map.of(
                        ROWS,
                        new Report(7L, 2, new Problem("FILE_MISSING", "Gone.", false), null, null, null, null, null)));

        stored.put(StatusRecords.keyOf(ROWS), null);
        assertThat(stored.reports()).isEmpty();
    }

    /** The values are what the code of that release wrote. */
    @Test
    void theRecordsOfRelease710e6b3StillParse() {
        stored.put("s.d.t/rows", """
                {"version":7,"epoch":2,"problem":{"code":"FILE_MISSING","message":"Gone.","passing":false},\
                "latestVersion":9,"behindSinceMillis":1700000000000,"records":40,"owner":"process-1"}""".getBytes(UTF_8));
        stored.put("/publisher/m1", """
                {"id":"process-1","name":"box-1:8081",\
                "rowsProblem":{"code":"FILE_MISSING","message":"Gone.","passing":false},"rejection":"line 3"}""".getBytes(UTF_8));
        stored.put("/publisher/m2", """
                {"id":"process-2","name":"box-2:8081","rowsProblem":null,"rejection":null}""".getBytes(UTF_8));

        Problem gone = new Problem("FILE_MISSING", "Gone.", false);
        assertThat(stored.reports())
                .isEqualTo(Map.of(ROWS, new Report(7L, 2, gone, 9L, 1_700_000_000_000L, 40L, "process-1", null)));
        assertThat(stored.running(Set.of("m1", "m2")))
                .containsExactly(
                        new Member("process-1", "box-1:8081", gone, "line 3", List.of(), null, null),
                        new Member("process-2", "box-2:8081", null, null, List.of(), null, null));
    }

    @Test
    void whatDeltafeedDidNotWriteCountsAsAbsent() {
        List.of("garbage", "null", "[]").forEach(value -> {
            stored.put("s.d.t", value.getBytes(UTF_8));
            stored.put(StatusRecords.keyOfMember("m"), value.getBytes(UTF_8));

            assertThat(stored.reports()).isEmpty();
            assertThat(stored.running(Set.of("m"))).isEmpty();
        });
    }
}
