package io.deltafeed.publisher.rows;

import static io.deltafeed.publisher.Rig.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.core.Json;
import io.deltafeed.publisher.Publisher;
import io.deltafeed.publisher.Rig;
import io.deltafeed.publisher.TestKafka;
import io.deltafeed.testkit.PeopleTable;
import io.deltafeed.testkit.RandomTable;
import io.deltafeed.testkit.Relay;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

class ProgressTopicTest {
    @TempDir
    Path folder;

    @AutoClose
    RowsRig rows;

    private String topic;

    @BeforeEach
    void createRig() {
        rows = new RowsRig(folder);
        topic = rows.rig.name + ".progress";
    }

    @Test
    void eachVersionEndsOnceWithTheCountsOfEachPartitionAlsoAfterARestartInsideIt() {
        RandomTable table = rows.create("t", "progressTopic", topic, "partitions", 3, "maxRowsPerSecond", 20);
        table.append(2000);
        RandomTable flat = rows.create("flat", "progressTopic", topic, "partitions", 2, "envelope", "flat");
        for (int i = 0; i < 12; i++) {
            table.change(20);
            flat.change(20);
        }
        stopInsideVersion(2);

        rows.configure("t", "progressTopic", topic, "partitions", 3);
        assertThat(rows.rig.once()).isEmpty();

        for (RandomTable each : List.of(table, flat)) {
            String name = each.root().getFileName().toString();
            List<JsonNode> ends = progress(name, "END");
            assertThat(ends)
                    .extracting(end -> end.get("id").asString())
                    .isEqualTo(LongStream.rangeClosed(0, each.latestVersion())
                            .mapToObj(String::valueOf)
                            .toList());
            List<ConsumerRecord<String, String>> records = rows.records(name);
            for (JsonNode end : ends) {
                List<ConsumerRecord<String, String>> ofVersion = records.stream()
                        .filter(record -> Rig.header(record, "version")
                                .equals(end.get("version").asString()))
                        .toList();
                assertCounts(end, ofVersion);
                assertThat(end.at("/data_collections/0/data_collection").asString())
                        .isEqualTo("s.d." + name);
            }
            assertThat(records).anyMatch(record -> record.value() == null);
        }
    }

    @Test
    void theEndOfASnapshotAlsoCountsItsDeletesAndTheHalfVersionThatAMoveHasLeft() {
        RandomTable table = rows.create("t", "progressTopic", topic, "maxRowsPerSecond", 20);
        table.append(2000);
        stopInsideVersion(2);
        int ended = 10;

        rows.rig
                .publish("t", "rows", Map.of("keys", RowsRig.ID, "progressTopic", topic))
                .put("policy", Map.of("where", "id >= 5"));
        rows.move("t", "snapshot");
        assertThat(rows.rig.once()).isEmpty();

        List<JsonNode> ends = progress("t", "END");
        assertThat(ends)
                .extracting(end -> end.get("id") + " " + end.get("snapshot"))
                .containsExactly("\"0\" false", "\"1\" false", "\"2\" true");
        List<ConsumerRecord<String, String>> records = rows.records("t");
        assertCounts(ends.get(2), records.subList(ended, records.size()));
        assertThat(ends.get(2).at("/tombstones/0").asInt()).isEqualTo(5);
    }

    @Test
    void aVersionThatBeganBeforeTheSettingGetsNoEnd() {
        RandomTable table = rows.create("t", "maxRowsPerSecond", 20);
        table.append(2000);
        table.append(3);
        stopInsideVersion(2);

        rows.configure("t", "progressTopic", topic);
        assertThat(rows.rig.once()).isEmpty();

        assertThat(progress("t", "END"))
                .extracting(end -> end.get("version") + ": " + end.get("event_count"))
                .containsExactly("3: 3");
    }

    @Test
    void aSchemaIsAnnouncedOnceUnderThePolicyWithWhatHasChanged() {
        PeopleTable people = new PeopleTable(folder.resolve("people"), 1);
        people.append(3);
        people.addColumn("nickname");
        rows.rig
                .publish("people", "feed", "files", "rows", Map.of("keys", RowsRig.ID, "progressTopic", topic))
                .put("policy", Map.of("exclude", List.of("ssn")));
        assertThat(rows.rig.once()).isEmpty();
        people.rename("city", "town");
        people.toggle("age");
        people.append(2);

        assertThat(rows.rig.once()).isEmpty();

        assertThat(progress("people", "SCHEMA"))
                .extracting(schema -> Stream.of("version", "added", "dropped", "renamed")
                        .map(schema::get)
                        .map(String::valueOf)
                        .collect(Collectors.joining(" "))
                        .replace("\"", ""))
                .containsExactly(
                        "0 [] [] []", "2 [nickname] [] []", "3 [] [] [{from:home.city,to:home.town}]", "4 [] [age] []");
        assertThat(rows.rig.read(topic)).noneMatch(record -> record.value().contains("ssn"));
        assertThat(progress("people", "END"))
                .extracting(end -> end.get("id").asString())
                .doesNotHaveDuplicates()
                .hasSizeGreaterThan(6);
    }

    @Test
    void aCompactedProgressTopicStopsTheTableBeforeItsFirstEvent() throws Exception {
        rows.create("t", "progressTopic", topic);
        try (Admin admin = rows.rig.admin()) {
            admin.createTopics(List.of(new NewTopic(topic, 1, (short) 1).configs(Map.of("cleanup.policy", "compact"))))
                    .all()
                    .get();
        }

        assertThat(rows.awaitStop(rows.rig.start(), "t", "cleanup.policy=delete")
                        .code())
                .isEqualTo("TOPIC_UNUSABLE");
        assertThat(rows.records("t")).isEmpty();
    }

    @Test
    void aDroppedTableIsGoneOnceEvenIfNoPublisherRanAndAnExcludedOneIsNot() throws Exception {
        Map<String, Object> discover = discoverLake();
        List.of("early", "late", "excluded")
                .forEach(name -> new RandomTable(folder.resolve("lake").resolve(name), 1).append(2));
        assertThat(rows.rig.once()).isEmpty();
        Files.move(folder.resolve("lake/early"), folder.resolve("early"));
        discover.put("exclude", List.of("excluded"));

        Publisher running = rows.rig.start();
        await().until(() -> !progress("early", "GONE").isEmpty());
        rows.awaitVersion(running, "late", 1);
        Files.move(folder.resolve("lake/late"), folder.resolve("late"));
        await().until(() -> !progress("late", "GONE").isEmpty());

        assertThat(progress("early", "GONE"))
                .singleElement()
                .matches(gone -> gone.get("version").asLong() == 1);
        assertThat(progress("excluded", "GONE")).isEmpty();
    }

    @Test
    @Tag("slow")
    void aTableThatIsNewerThanItsNextOwnersListingIsNotGone() throws IOException {
        Map<String, Object> discover = discoverLake();
        new RandomTable(folder.resolve("lake/old"), 1).append(2);
        Publisher first = rows.rig.start();
        rows.awaitVersion(first, "old", 1);
        // The second lists the lake, but joins only later. Otherwise the group could give it the rows at once.
        try (Relay toKafka = new Relay(URI.create("kafka://" + TestKafka.SERVERS))) {
            toKafka.cut();
            discover.put("intervalSeconds", 3600);
            rows.rig.kafka.put("bootstrap.servers", URI.create(toKafka.url()).getAuthority());
            Publisher second = rows.rig.start();
            second.catchUp();
            RandomTable table = new RandomTable(folder.resolve("lake/new"), 1);
            rows.awaitVersion(first, "new", table.append(2));

            rows.rig.stop(first);
            toKafka.mend();

            rows.awaitVersion(second, "new", table.append(2));
            assertThat(progress("new", "GONE")).isEmpty();
        }
    }

    @Test
    @Tag("slow")
    void onlyATableThatIsCurrentHasAHeartbeat() throws IOException {
        rows.create("stopped", "progressTopic", topic);
        rows.create("t", "progressTopic", topic);
        Publisher running = rows.rig.start();
        rows.awaitVersion(running, "stopped", 1);
        Files.writeString(folder.resolve("stopped/_delta_log/00000000000000000002.json"), "not a commit\n");
        rows.awaitVersion(running, "t", 1);
        long quietMillis = System.currentTimeMillis();

        JsonNode heartbeat = await().pollInterval(Duration.ofSeconds(2))
                .until(() -> progress("t", "HEARTBEAT"), found -> !found.isEmpty())
                .get(0);

        assertThat(heartbeat.get("version").asLong()).isEqualTo(1);
        assertThat(heartbeat.get("storage_asked_ms").asLong())
                .isBetween(quietMillis, heartbeat.get("ts_ms").asLong());
        assertThat(progress("stopped", "HEARTBEAT")).isEmpty();
    }

    private Map<String, Object> discoverLake() {
        Map<String, ?> defaults = Map.of("publish", Map.of("urls", "location", "rows", Map.of("progressTopic", topic)));
        Map<String, Object> discover = new HashMap<>(
                Map.of("location", folder.resolve("lake").toString(), "intervalSeconds", 1, "defaults", defaults));
        rows.rig.schema.put("discover", discover);
        return discover;
    }

    /** The table t has ten rows before that version, and its limit keeps it there for long. */
    private void stopInsideVersion(long version) {
        Publisher running = rows.rig.start();
        await().ignoreExceptions().until(() -> rows.records("t").size() > 12);
        rows.rig.stop(running);
        assertThat(rows.storedRows().get("t").version()).isEqualTo(version - 1);
    }

    private static void assertCounts(JsonNode end, List<ConsumerRecord<String, String>> records) {
        Map<Boolean, Map<String, Integer>> byIsEvent = records.stream()
                .collect(Collectors.partitioningBy(
                        record -> record.value() != null,
                        Collectors.toMap(record -> String.valueOf(record.partition()), record -> 1, Integer::sum)));
        assertThat(end.get("partitions")).isEqualTo(Json.MAPPER.valueToTree(byIsEvent.get(true)));
        assertThat(end.get("tombstones")).isEqualTo(Json.MAPPER.valueToTree(byIsEvent.get(false)));
        assertThat(end.get("event_count").asLong())
                .isEqualTo(records.stream()
                        .filter(record -> record.value() != null)
                        .count());
    }

    private List<JsonNode> progress(String table, String status) {
        return rows.rig.read(topic).stream()
                .filter(record -> record.key().equals("s.d." + table))
                .map(record -> RowsRig.json(record.value()))
                .filter(record -> record.get("status").asString().equals(status))
                .toList();
    }
}
