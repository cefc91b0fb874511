package io.deltafeed.publisher.rows;

import static io.deltafeed.publisher.Rig.await;
import static io.deltafeed.publisher.rows.RowsRig.json;
import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.broker.Loopback;
import io.deltafeed.publisher.Publisher;
import io.deltafeed.publisher.Rig;
import io.deltafeed.testkit.FakeRegistry;
import io.deltafeed.testkit.LogLines;
import io.deltafeed.testkit.PeopleTable;
import io.deltafeed.testkit.Person;
import io.deltafeed.testkit.RandomPolicy;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.common.config.ConfigResource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

class ConvergenceTest {
    private static final String NOT_WHOLE = "not whole";

    @TempDir
    Path folder;

    private RowsRig rows;
    private Rig rig;
    private LogLines log;
    private PeopleTable people;

    @BeforeEach
    void start() {
        rows = new RowsRig(folder);
        rig = rows.rig;
        log = new LogLines();
        people = new PeopleTable(folder.resolve("t"), 1);
        people.append(60);
    }

    @AfterEach
    void stop() {
        rows.close();
        log.close();
    }

    @Test
    void aSnapshotEndsByDeletingWhatTheTableHasLostAndNoOtherTablesKeys() {
        new PeopleTable(folder.resolve("other"), 2).append(5);
        configure("t", Map.of("topic", rig.name + ".both", "partitions", 3, "tableInKey", true));
        configure("other", Map.of("topic", rig.name + ".both", "partitions", 3, "tableInKey", true));
        assertThat(rig.once()).isEmpty();
        List<Long> lost = ids(people.rows());
        IntStream.range(0, 10).forEach(i -> people.change());
        lost.removeAll(ids(people.rows()));

        assertThat(rows.move("t", "snapshot"))
                .contains("Deleted: each key in " + rig.name
                        + ".both that this table has written and the snapshot lacks");
        assertThat(rig.once()).isEmpty();

        List<JsonNode> events = rows.records("t").stream()
                .filter(record -> record.value() != null)
                .map(record -> json(record.value()))
                .toList();
        List<JsonNode> deletes = events.stream()
                .filter(event -> event.get("op").asString().equals("d"))
                .toList();
        assertThat(deletes)
                .extracting(event -> event.get("before").toString())
                .containsExactlyInAnyOrderElementsOf(
                        lost.stream().map(id -> "{\"id\":" + id + "}").toList())
                .isNotEmpty();
        assertThat(events.stream()
                        .filter(event ->
                                event.at("/source/snapshot").asString("").equals("last")))
                .singleElement()
                .isIn(deletes);
        assertThat(notes("s.d.other")).hasSize(5);
        assertMirrors(people.rows());
    }

    @ParameterizedTest
    @ValueSource(strings = {"json", "connect-json", "avro"})
    void afterTheKeysHaveChangedTheOldOnesGoFirst(String format) throws IOException {
        try (FakeRegistry registry = new FakeRegistry(null)) {
            rig.top.put("schemaRegistry", Map.of("url", registry.url()));
            configure("t", Map.of("format", format));
            assertThat(rig.once()).isEmpty();
            configure("t", Map.of("format", format, "keys", List.of("id", "region")));

            rows.move("t", "snapshot");
            assertThat(rig.once()).isEmpty();

            assertThat(rows.operations("t")).isEqualTo("c".repeat(60) + "d-".repeat(60) + "r".repeat(60));
            assertMirrors(people.rows());
        }
    }

    @Test
    void keysThatAddedPartitionsHaveMovedAreDeletedWhereTheyWere() throws Exception {
        configure("t", Map.of());
        assertThat(rig.once()).isEmpty();
        try (Admin admin = rig.admin()) {
            admin.createPartitions(Map.of(rows.topic("t"), NewPartitions.increaseTo(3)))
                    .all()
                    .get();
            await().until(() -> admin.describeTopics(List.of(rows.topic("t")))
                            .allTopicNames()
                            .get()
                            .get(rows.topic("t"))
                            .partitions()
                            .size()
                    == 3);
        }

        rows.move("t", "snapshot");
        assertThat(rig.once()).isEmpty();

        assertMirrors(people.rows());
    }

    @Test
    void withoutHealingAChangedPolicyIsNotWholeUntilASnapshotHasDeletedWhatItKeepsBack() {
        configure("t", Map.of("envelope", "flat"));
        Publisher running = rig.start();
        rows.awaitVersion(running, "t", 1);

        configure("t", Map.of("envelope", "flat", "heal", false))
                .put("policy", Map.of("where", "age > 20", "exclude", List.of("ssn")));
        assertThat(rows.warnings()).contains(NOT_WHOLE, "The policy has changed");
        running.reload(rig.config());
        rows.awaitVersion(running, "t", people.append(20));
        assertThat(log.text()).contains(NOT_WHOLE);
        assertThat(rows.records("t").stream().skip(60))
                .isNotEmpty()
                .noneMatch(record -> record.value().contains(Person.markOf("ssn")));

        rows.move("t", "snapshot");
        await().untilAsserted(() -> assertThat(rows.compacted("t").values())
                .extracting(row -> row.get("id").asLong())
                .containsExactlyInAnyOrderElementsOf(ids(people.rows().stream()
                        .filter(row -> row.age() != null && row.age() > 20)
                        .toList())));
        assertThat(rows.compacted("t").toString()).doesNotContain(Person.markOf("ssn"), "delete");
        assertThat(rows.records("t")).allMatch(record -> "s.d.t".equals(Rig.header(record, "table")));
        assertThat(rows.warnings()).doesNotContain(NOT_WHOLE);
    }

    @Test
    void withoutHealingAnotherHashKeyStopsTheRowsUntilASnapshot() {
        configure("t", Map.of()).put("policy", Map.of("mask", Map.of("id", "hash"), "hashKey", "first"));
        assertThat(rig.once()).isEmpty();
        configure("t", Map.of("heal", false)).put("policy", Map.of("mask", Map.of("id", "hash"), "hashKey", "second"));

        assertThat(rig.once())
                .singleElement()
                .asString()
                .contains("POSITION_UNSAFE", "hashKey")
                .doesNotContain("first", "second");

        rows.move("t", "snapshot");
        assertThat(rig.once()).isEmpty();
        assertThat(rows.compacted("t").values())
                .extracting(event -> event.at("/after/id").asString())
                .containsExactlyInAnyOrderElementsOf(people.rows().stream()
                        .map(row -> RandomPolicy.hash("second", String.valueOf(row.id())))
                        .toList());
    }

    @Test
    void aVacuumedFileAndAReplacementAreRecoveredFrom() throws IOException {
        rig.publish("t", "recover", "snapshot", "rows", Map.of("keys", RowsRig.ID));
        assertThat(rig.once()).isEmpty();
        IntStream.range(0, 10).forEach(i -> people.change());
        people.vacuum();
        rig.publisher.put("port", Loopback.freePort());

        Publisher running = rig.start();
        rows.awaitVersion(running, "t", people.latestVersion());
        assertMirrors(people.rows());
        assertThat(log.text())
                .containsOnlyOnce("WARN s.d.t (rows) recovers with a snapshot of version 11")
                .doesNotContain("stopped");
        assertThat(rig.metric("deltafeed_publisher_recoveries_total")).isEqualTo(1);
        rig.stop(running);

        Files.move(people.root(), folder.resolve("dropped"));
        people = new PeopleTable(folder.resolve("t"), 2);
        people.append(7);
        rows.awaitVersion(rig.start(), "t", 1);
        assertMirrors(people.rows());
        assertThat(log.text()).contains("WARN s.d.t recovers with a snapshot of version 1,");
    }

    @Test
    void aMissingLiveFileStopsTheRecoveryOnce() throws IOException {
        rig.publish("t", "recover", "snapshot", "rows", Map.of("keys", RowsRig.ID));
        Path partition = people.root().resolve("region=" + Person.REGIONS.get(1));
        Files.move(partition, folder.resolve("aside"));
        people.append(0);

        Publisher running = rig.start();
        assertThat(rows.awaitStop(running, "t", "part-").code()).isEqualTo("FILE_MISSING");
        Files.move(folder.resolve("aside"), partition);

        rows.awaitVersion(running, "t", people.append(3));
        assertMirrors(people.rows());
        assertThat(log.text()).containsOnlyOnce("recovers with a snapshot");
    }

    @Test
    void aLateStartASkipAndRetentionAreNotWhole() throws Exception {
        rig.publish("t", "from", "latest", "rows", Map.of("keys", RowsRig.ID));
        assertThat(rows.warnings()).contains("will not be whole", "Set 'from: snapshot'");
        rig.publish("t", "from", 1, "rows", Map.of("keys", RowsRig.ID));
        assertThat(rig.once()).isEmpty();
        assertThat(rows.warnings()).as("version 0 has no rows").doesNotContain(NOT_WHOLE);

        people.append(1);
        rows.move("t", String.valueOf(people.append(1)));
        assertThat(rig.once()).isEmpty();
        assertThat(List.of(rows.warnings(), log.text()))
                .allMatch(
                        text -> text.contains(
                                "A move has skipped versions. To mend that, run: deltafeed checkpoint move s.d.t --to snapshot"));

        rows.move("t", "snapshot");
        try (Admin admin = rig.admin()) {
            AlterConfigOp expire =
                    new AlterConfigOp(new ConfigEntry("cleanup.policy", "compact,delete"), AlterConfigOp.OpType.SET);
            admin.incrementalAlterConfigs(
                            Map.of(new ConfigResource(ConfigResource.Type.TOPIC, rows.topic("t")), List.of(expire)))
                    .all()
                    .get();
        }
        await().untilAsserted(() -> assertThat(rows.warnings()).contains(NOT_WHOLE, "its retention deletes rows"));
    }

    private Map<String, Object> configure(String table, Map<String, Object> settings) {
        Map<String, Object> all = new HashMap<>(Map.of("keys", RowsRig.ID));
        all.putAll(settings);
        return rig.publish(table, "lines", false, "rows", all);
    }

    private void assertMirrors(List<Person> expected) {
        assertThat(notes("s.d.t"))
                .containsExactlyInAnyOrderElementsOf(
                        expected.stream().map(Person::note).toList());
    }

    private List<String> notes(String table) {
        return rows.compacted("t").values().stream()
                .map(ConvergenceTest::payload)
                .filter(event -> event.at("/source/table").asString().equals(table))
                .map(event -> event.at("/after/note").asString())
                .toList();
    }

    private static JsonNode payload(JsonNode event) {
        return event.has("payload") ? event.get("payload") : event;
    }

    private static List<Long> ids(List<Person> rows) {
        return rows.stream().map(Person::id).collect(Collectors.toCollection(ArrayList::new));
    }
}
