package io.deltafeed.publisher.status;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.core.Json;
import java.util.List;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class WholeTest {
    private static final Gap GAP = new Gap("LATE_START", "They began at version 7.");

    private final List<FeedStatus> statuses = List.of(
            status("whole", Part.ROWS, 9L, null),
            status("late", Part.ROWS, 9L, GAP),
            status("late", Part.LINES, 9L, null),
            status("new", Part.ROWS, null, null));

    private static FeedStatus status(String table, Part part, Long version, Gap gap) {
        Report report = new Report(version, 0, null, 9L, null, null, null, gap);
        return FeedStatus.of(new FeedStatus.Id(table, part), "topic", report, null, 0);
    }

    @Test
    void onlyRowsWithAPositionAreWholeOrNot() {
        JsonNode json = Json.MAPPER.valueToTree(statuses);

        assertThat(json.valueStream().map(status -> status.get("whole").toString()))
                .containsExactly("true", "false", "null", "null");
        assertThat(json.at("/1/gap")).hasToString("{\"code\":\"LATE_START\",\"message\":\"They began at version 7.\"}");
        assertThat(statuses.get(1).state()).isEqualTo(State.CURRENT);
    }

    @Test
    void theGaugeHasNoSeriesWhereNobodyKnows() {
        assertThat(new PublisherMetrics()
                        .scrape(statuses)
                        .lines()
                        .filter(line -> line.startsWith("deltafeed_publisher_whole")))
                .containsExactlyInAnyOrder(
                        "deltafeed_publisher_whole{part=\"rows\",table=\"whole\"} 1.0",
                        "deltafeed_publisher_whole{part=\"rows\",table=\"late\"} 0.0");
    }
}
