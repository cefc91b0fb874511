package io.deltafeed.publisher.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.publisher.status.FeedStatus;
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
