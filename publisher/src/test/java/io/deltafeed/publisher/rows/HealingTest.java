package io.deltafeed.publisher.rows;

import static io.deltafeed.publisher.Rig.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.publisher.Publisher;
import io.deltafeed.publisher.Rig;
import io.deltafeed.testkit.RandomPolicy;
import io.deltafeed.testkit.ShiftingTable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What would leave a mirror wrong under default settings is repaired without an operator, or is shown as not whole. */
class HealingTest {
    private Path folder;
    private RowsRig rows;
    private Rig rig;
    private final Map<String, ShiftingTable> tables = new LinkedHashMap<>();

    @BeforeEach
    void start(@TempDir Path temporary) {
        folder = temporary;
        rows = new RowsRig(folder);
        rig = rows.rig;
    }

    @AfterEach
    void stop() {
        rows.close();
    }

    @Test
    void rowsBeginWithASnapshotIfTheFeedCameLateOrTheLogWasCleaned() throws IOException {
        for (List<String> keys : List.of(RowsRig.ID, List.<String>of())) {
            ShiftingTable late = create("late" + keys.size(), false, "keys", keys);
            late.append(1000);
            late.setFeed(true);
            late.append(1);
            ShiftingTable cleaned = create("cleaned" + keys.size(), true, "keys", keys);
            cleaned.append(5);
            cleaned.append(5);
            cleaned.cleanLog();
            cleaned.append(1);
        }
        ShiftingTable shared = create("shared-from-its-feed", false);
        shared.append(2);
        rig.publish("shared-from-its-feed", "rows", Map.of()).put("startVersion", shared.setFeed(true));
        ShiftingTable empty = create("empty-until-then", false);
        empty.setFeed(true);
        empty.append(2);

        assertThat(rig.once()).isEmpty();

        assertAllMirrored();
        assertThat(List.of(rows.operations("late0"), rows.operations("late1"))).containsOnly("r".repeat(1000) + "c");
        assertThat(rows.operations("cleaned0")).isEqualTo("r".repeat(10) + "c");
        assertThat(rows.operations("empty-until-then")).isEqualTo("cc");
        assertThat(rig.lines("late1")).isEqualTo(rig.changes("late1", 2));
    }

    @Test
    void aChangeOfTheSchemaHealsOnlyIfItOutdatesTheCopy() {
        Map<String, Consumer<ShiftingTable>> changes = Map.of(
                "renamed", table -> table.rename("note", "remark"),
                "dropped", table -> table.drop("note"),
                "back",
                        table -> {
                            table.drop("note");
                            table.restore(1);
                        },
                "widened", table -> IntStream.range(0, 3).forEach(i -> table.widenKey()),
                "same-digits", ShiftingTable::widenKey,
                "added", table -> table.addColumn("more"));
        changes.keySet().forEach(name -> create(name, true).append(4));
        create("unasked", true, "columns", List.of("id", "region")).append(4);
        create("keyless", true, "keys", List.of()).append(4);
        create("off", true, "heal", false).append(4);
        assertThat(rig.once()).isEmpty();

        changes.forEach((name, change) -> change.accept(tables.get(name)));
        Stream.of("unasked", "keyless", "off").forEach(name -> tables.get(name).rename("note", "remark"));
        assertThat(rig.once()).isEmpty();

        changes.keySet()
                .forEach(name -> rows.assertMirrors(name, tables.get(name).rows()));
        assertThat(rows.operations("renamed")).isEqualTo("ccccrrrr");
        assertThat(Stream.of("same-digits", "added", "unasked", "keyless", "off")
                        .map(rows::operations))
                .containsOnly("cccc");
        assertThat(gaps()).isEqualTo(Map.of("keyless", "SCHEMA_CHANGED", "off", "SCHEMA_CHANGED"));

        rows.configure("off");
        assertThat(rig.once()).isEmpty();
        rows.assertMirrors("off", tables.get("off").rows());

        rows.move("added", String.valueOf(tables.get("added").append(1) + 1));
        assertThat(gaps()).as("while no publisher runs").containsEntry("added", "SKIPPED");
    }

    @Test
    void aChangeOfThePolicyOrTheColumnsHealsWhileThePublisherRuns() {
        Stream.of("policy", "columns", "hashed")
                .forEach(name -> create(name, true).append(20));
        Publisher running = rig.start();
        tables.keySet().forEach(name -> rows.awaitVersion(running, name, 1));

        withPolicy("policy", Map.of("exclude", List.of("ssn"), "where", "region = 'eu'"));
        withPolicy("hashed", Map.of("mask", Map.of("id", "hash"), "hashKey", "secret"));
        rows.configure("columns", "columns", List.of("id", "note"));
        assertThat(rows.warnings()).contains("POLICY_CHANGED", "COLUMNS_CHANGED", "heals by itself");
        running.reload(rig.config());

        await().untilAsserted(() -> {
            rows.assertMirrors(
                    "policy",
                    rowsOf("policy", row -> row.remove("ssn")).stream()
                            .filter(row -> row.get("region").equals("eu"))
                            .toList());
            rows.assertMirrors(
                    "hashed", rowsOf("hashed", row -> row.put("id", RandomPolicy.hash("secret", row.get("id")))));
            rows.assertMirrors("columns", rowsOf("columns", row -> row.keySet().retainAll(Set.of("id", "note"))));
            assertThat(gaps()).isEmpty();
        });
    }

    @Test
    void aRuleThatIsRemovedAfterItsColumnWasDroppedLetsNoOlderValueOut() {
        ShiftingTable table = create("t", true);
        table.append(5);
        withPolicy("t", Map.of("exclude", List.of("ssn")));
        assertThat(rig.once()).isEmpty();

        table.drop("ssn");
        rows.configure("t");
        assertThat(rig.once()).isEmpty();

        assertAllMirrored();
        assertThat(rows.records("t")).noneMatch(record -> record.value().contains("ssn"));
    }

    @Test
    void aNewTopicDeletesTheOldTopicsKeysUnlessThePolicyNowHidesThem() {
        Stream.of("switched", "private").forEach(name -> create(name, true).append(20));
        assertThat(rig.once()).isEmpty();
        String old = rows.topic("switched");

        tables.get("switched").change();
        rows.configure("switched", "topic", rig.name + ".switched");
        rig.publish("private", "rows", Map.of("keys", RowsRig.ID, "topic", rig.name + ".private"))
                .put("policy", Map.of("where", "region = 'eu'"));
        assertThat(rows.move("switched", "snapshot")).contains("the same goes for the keys in " + old);
        assertThat(rows.move("private", "snapshot")).contains("must start from an empty copy");
        assertThat(rig.once()).isEmpty();

        assertThat(rows.mirrorOf(old, rows.topic("switched")))
                .matches(mirror -> mirror.equalsTable(tables.get("switched").rows()));
        assertThat(rows.operations("private")).matches("r{1,19}");
    }

    @Test
    void tablesWithKeysShareATopicOnlyIfEachKeyNamesItsTable() {
        String shared = rig.name + ".shared";
        create("first", true, "topic", shared).append(3);
        assertThat(rig.once()).isEmpty();
        create("second", true, "topic", shared, "tableInKey", true).append(3);

        assertThat(rows.warnings()).contains("INVALID_CONFIGURATION", "tableInKey");
        assertThat(rig.once())
                .hasSize(2)
                .allMatch(status -> status.problem().message().contains("tableInKey: true"));
        assertThat(rig.read(shared)).hasSize(3);

        rows.configure("first", "topic", shared, "tableInKey", true);
        tables.get("second").change();
        assertThat(rig.once()).isEmpty();
        rows.assertMirrors(
                "first",
                tables.values().stream().flatMap(table -> table.rows().stream()).toList());
        assertThat(rows.compacted("first")).containsKey("0 {\"id\":1,\"_table\":\"s.d.second\"}");

        tables.keySet().forEach(rig::remove);
        create("third", true, "topic", shared).append(3);
        assertThat(rig.once()).singleElement().asString().contains("TOPIC_UNUSABLE", "holds rows of s.d.");
    }

    @Test
    void whatAReleaseLeftWrongIsForecastAndHealsButNeverWithoutKeys() throws Exception {
        for (List<String> keys : List.of(RowsRig.ID, List.<String>of())) {
            ShiftingTable late = create("late" + keys.size(), false);
            late.append(3);
            rig.publish("late" + keys.size(), "from", late.setFeed(true), "rows", Map.of("keys", keys));
            late.append(1);
        }
        ShiftingTable renamed = create("renamed", true, "heal", false);
        renamed.append(3);
        renamed.rename("note", "remark");
        create("sound", true).append(3);
        assertThat(rig.once()).isEmpty();
        storeCursorsAsARelease();
        rows.configure("late0", "keys", List.of());
        rows.configure("late1");
        rows.configure("renamed");

        assertThat(rows.warnings().split("s\\.d\\.\\w+=", -1))
                .filteredOn(forecast -> forecast.contains("heals by itself"))
                .hasSize(2);
        assertThat(rig.once()).isEmpty();

        Stream.of("late1", "renamed")
                .forEach(name -> rows.assertMirrors(name, tables.get(name).rows()));
        assertThat(rows.operations("late0")).isEqualTo("c");
        assertThat(rows.operations("sound")).isEqualTo("ccc");
        assertThat(gaps()).isEqualTo(Map.of("late0", "HISTORY_MISSING"));
    }

    /** Releases recorded a late start for a table with keys, and knew nothing of changed schemas. */
    private void storeCursorsAsARelease() throws Exception {
        String topic = new RowTopics(rig.name, 1).cursors();
        Map<String, String> cursors = new HashMap<>();
        rig.read(topic).stream()
                .filter(record -> !record.key().contains("/"))
                .forEach(record -> cursors.put(record.key(), record.value()));
        try (var producer = new KafkaProducer<>(rig.kafka, new StringSerializer(), new StringSerializer())) {
            for (Map.Entry<String, String> cursor : cursors.entrySet()) {
                String released = cursor.getValue()
                        .replace("\"format\":2", "\"format\":1")
                        .replace("SCHEMA_CHANGED", "WHOLE");
                producer.send(new ProducerRecord<>(
                                topic,
                                cursor.getKey(),
                                released.contains("\"keys\":[]")
                                        ? released.replaceFirst(",\"coverage\":\"\\w+\"", "")
                                        : released))
                        .get();
            }
        }
    }

    private ShiftingTable create(String name, boolean hasFeed, Object... rowsSettings) {
        tables.put(name, new ShiftingTable(folder.resolve(name), name.hashCode(), hasFeed));
        rows.configure(name, rowsSettings);
        return tables.get(name);
    }

    private void withPolicy(String name, Map<String, Object> policy) {
        rig.publish(name, "rows", Map.of("keys", RowsRig.ID)).put("policy", policy);
    }

    private List<Map<String, String>> rowsOf(String name, Consumer<Map<String, String>> edit) {
        List<Map<String, String>> edited = tables.get(name).rows();
        edited.forEach(edit);
        return edited;
    }

    private void assertAllMirrored() {
        tables.forEach((name, table) -> rows.assertMirrors(name, table.rows()));
        assertThat(gaps()).isEmpty();
    }

    private Map<String, String> gaps() {
        Map<String, String> gaps = new HashMap<>();
        rows.storedRows()
                .forEach((name, status) -> gaps.compute(
                        name,
                        (same, absent) -> status.whole() ? null : status.gap().code()));
        return gaps;
    }
}
