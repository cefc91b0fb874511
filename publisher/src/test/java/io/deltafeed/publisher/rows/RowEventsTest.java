package io.deltafeed.publisher.rows;

import static io.deltafeed.publisher.Rig.await;
import static io.deltafeed.publisher.rows.RowsRig.changesOf;
import static io.deltafeed.publisher.rows.RowsRig.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.deltafeed.publisher.Publisher;
import io.deltafeed.publisher.Rig;
import io.deltafeed.publisher.kafka.Cluster;
import io.deltafeed.publisher.status.FeedStatus;
import io.deltafeed.publisher.status.Part;
import io.deltafeed.publisher.status.State;
import io.deltafeed.testkit.RandomRow;
import io.deltafeed.testkit.RandomTable;
import io.deltafeed.testkit.RandomTable.Change;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import tools.jackson.databind.JsonNode;

@Execution(ExecutionMode.CONCURRENT)
class RowEventsTest {
    private RowsRig rows;
    private Rig rig;

    @BeforeEach
    void start(@TempDir Path folder) {
        rows = new RowsRig(folder);
        rig = rows.rig;
    }

    @AfterEach
    void stop() {
        rows.close();
    }

    @Test
    void eachChangeComesOnceAcrossRunsIntoACompactedTopic() {
        rig.publisher.put("checkpointPartitions", 2);
        RandomTable table = rows.create("t", "partitions", 3);
        for (int run = 0; run < 2; run++) {
            for (int i = 0; i < 15; i++) {
                table.change(400);
            }
            assertThat(rig.once()).isEmpty();
            assertThat(rows.changes("t")).isEqualTo(changesOf(table, 0));
        }

        assertThat(rows.records("t")).extracting(ConsumerRecord::partition).containsOnly(0, 1, 2);
        try (Cluster cluster = new Cluster(rig.config())) {
            assertThat(cluster.topics().describe(rows.topic("t")).orElseThrow().cleanupPolicy())
                    .containsExactly("compact");
        }
        table.append(1);
        assertThat(rows.storedStatuses())
                .extracting(FeedStatus::part, FeedStatus::version, FeedStatus::lagVersions)
                .containsExactly(tuple(Part.LINES, 31L, 1L), tuple(Part.ROWS, 31L, 1L));
    }

    @Test
    void eventsWithoutKeysStayInOrderInOnePartitionOfASharedTopic() {
        String shared = rig.name + ".shared";
        RandomTable first = rows.create("first", "keys", List.of(), "topic", shared, "partitions", 4);
        Publisher running = rig.start();
        rows.awaitVersion(running, "first", 1);
        RandomTable second = rows.create("second", "keys", List.of(), "topic", shared);
        running.reload(rig.config());
        for (int i = 0; i < 10; i++) {
            first.change(30);
            second.change(30);
        }

        for (var table : Map.of("first", first, "second", second).entrySet()) {
            rows.awaitVersion(running, table.getKey(), 11);
            await().untilAsserted(() -> {
                List<ConsumerRecord<String, String>> records = rig.read(shared).stream()
                        .filter(record -> json(record.value())
                                .at("/source/table")
                                .asString()
                                .endsWith(table.getKey()))
                        .toList();
                assertThat(records).extracting(ConsumerRecord::key).containsOnlyNulls();
                assertThat(records.stream().map(ConsumerRecord::partition).distinct())
                        .hasSize(1);
                assertThat(replay(records))
                        .containsExactlyInAnyOrderElementsOf(
                                table.getValue().rows().values());
            });
        }
    }

    @Test
    void rowsAddedToAPublishedTableBeginWhereItsLinesBeganOrWhereTheyWereMoved() {
        RandomTable unmoved = rows.create("unmoved");
        RandomTable moved = rows.create("moved");
        unmoved.append(3);
        moved.append(3);
        rig.publish("unmoved", "from", 2);
        rig.publish("moved");
        assertThat(rig.once()).isEmpty();
        List<String> lines = rig.lines("moved");

        rows.configure("unmoved");
        rows.configure("moved");
        assertThat(rows.move("moved", "snapshot")).startsWith("Rows: start with a snapshot of version 2.");
        Publisher running = rig.start();

        rows.awaitAll(running, unmoved, 2);
        rows.awaitVersion(running, "moved", 2);
        assertThat(rig.lines("moved")).isEqualTo(lines);
        rows.awaitVersion(running, "moved", moved.append(1));
        await().untilAsserted(() -> assertThat(rows.records("moved"))
                .extracting(record -> json(record.value()).get("op").asString())
                .isEqualTo(List.of("r".repeat(13).concat("c").split(""))));

        assertThat(rows.move("unmoved", "2")).contains("Repeated: version 2.");
        await().untilAsserted(() -> assertThat(rows.changes("unmoved"))
                .extracting(Change::id)
                .containsExactly(10L, 10L, 11L, 11L, 12L, 12L));
    }

    @Test
    void onceEndsWithTheRowsOfWhatStoppedLinesHaveReached() throws IOException {
        RandomTable broken = rows.create("broken");
        Files.writeString(broken.root().resolve("_delta_log/00000000000000000002.json"), "{");
        rows.create("misspelt", "keys", List.of("di"));
        rows.configure("absent");

        assertThat(rig.once())
                .extracting(
                        status -> status.id().toString(),
                        status -> status.problem().code())
                .containsExactly(
                        tuple("s.d.absent", "TABLE_NOT_FOUND"),
                        tuple("s.d.broken", "LOG_CORRUPT"),
                        tuple("s.d.misspelt (rows)", "KEY_COLUMN_MISSING"));
        assertThat(rows.changes("broken")).isEqualTo(changesOf(broken, 0));
    }

    @Test
    void processesShareTheTablesAndHandThemOverInTheMiddleOfTheirWork() {
        rig.publisher.put("checkpointPartitions", 4);
        // One in each partition, so that any share of them has a table.
        List<RandomTable> tables = List.of(rows.create("a"), rows.create("e"), rows.create("b"), rows.create("f"));
        Publisher first = rig.start();
        rows.awaitVersion(first, "a", 1);
        Publisher second = rig.start();
        await().until(() -> {
            tables.forEach(table -> table.change(50));
            return second.statuses().stream()
                    .anyMatch(status -> status.part() == Part.ROWS && status.state() != State.STARTING);
        });
        // A third takes part only for as long as it takes, and must learn of the others' rows from Kafka.
        assertThat(rig.once()).isEmpty();
        tables.forEach(table -> table.append(5000));
        rig.stop(first);

        tables.forEach(table -> rows.awaitAll(second, table, 0));
    }

    private static List<RandomRow> replay(List<ConsumerRecord<String, String>> records) {
        List<RandomRow> copy = new ArrayList<>();
        for (ConsumerRecord<String, String> record : records) {
            JsonNode event = json(record.value());
            boolean isNew = event.get("op").asString().equals("c");
            RandomRow row =
                    RandomRow.parse(event.get(isNew ? "after" : "before").toString());
            assertThat(isNew ? copy.add(row) : copy.remove(row)).isTrue();
        }
        return copy;
    }
}
