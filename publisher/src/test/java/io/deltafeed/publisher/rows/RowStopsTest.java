package io.deltafeed.publisher.rows;

import static io.deltafeed.publisher.Rig.await;
import static io.deltafeed.publisher.rows.RowsRig.changesOf;
import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.publisher.Publisher;
import io.deltafeed.publisher.Rig;
import io.deltafeed.publisher.status.Part;
import io.deltafeed.publisher.status.Problem;
import io.deltafeed.publisher.status.State;
import io.deltafeed.testkit.RandomTable;
import io.deltafeed.testkit.TestLog;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each stop holds one table's rows alone, and the way out that it names works. The tests share a publisher. */
class RowStopsTest {
    @TempDir
    static Path folder;

    private static RowsRig rows;
    private static Rig rig;
    private static Admin admin;
    private static RandomTable healthy;
    private static Publisher running;

    @BeforeAll
    static void start() {
        rows = new RowsRig(folder);
        rig = rows.rig;
        admin = rig.admin();
        healthy = rows.create("healthy");
        running = rig.start();
    }

    @AfterEach
    void theHealthyTableHasEachChangeOnce() {
        rows.awaitAll(running, healthy, 0);
    }

    @AfterAll
    static void stop() {
        admin.close();
        rows.close();
    }

    @Test
    void aVacuumedFileAndThenACorruptOne() throws IOException {
        RandomTable table = rows.create("files");
        Path file = table.root().resolve("region=south/part-1.parquet");
        byte[] contents = Files.readAllBytes(file);
        Files.delete(file);
        running.reload(rig.config());

        assertStops("files", "FILE_MISSING", "part-1.parquet", "checkpoint move s.d.files --to snapshot --only rows");
        rig.awaitState(running, "files", State.CURRENT);
        await().untilAsserted(() -> assertThat(rows.storedStatuses())
                .filteredOn(status -> status.table().equals("s.d.files") && status.state() == State.STOPPED)
                .singleElement()
                .satisfies(status -> assertThat(status.part()).isEqualTo(Part.ROWS)));

        Files.write(file, new byte[contents.length]);
        assertStops("files", "FILE_CORRUPT", "cannot be read", "part-1.parquet");
        Files.write(file, contents);
        rows.awaitAll(running, table, 0);
    }

    @Test
    void aDamagedLaterSchemaStopsChosenColumnsOnlyAtItsVersion() throws IOException {
        RandomTable table = rows.create("columns", "columns", List.of("id"));
        Files.writeString(
                new TestLog(table.root()).file(2),
                TestLog.action("metaData", Map.of("id", "t", "schemaString", "{", "configuration", TestLog.FEED_ON)));
        running.reload(rig.config());

        assertStops("columns", "LOG_CORRUPT", "schema");
        await().untilAsserted(() -> assertThat(rows.records("columns")).hasSize(10));
    }

    @Test
    void aMisspeltKey() {
        RandomTable table = rows.create("misspelt", "keys", List.of("di"));
        running.reload(rig.config());
        assertStops("misspelt", "KEY_COLUMN_MISSING", "'di'", "rows.keys");

        rows.configure("misspelt");
        running.reload(rig.config());
        rows.awaitAll(running, table, 0);
    }

    @Test
    void aRowLargerThanTheTopicAllows() throws Exception {
        RandomTable table = rows.create("large");
        table.append(2000);
        createTopic("large", "max.message.bytes", "300");
        running.reload(rig.config());
        assertStops("large", "RECORD_TOO_LARGE", "A row of version 1", "max.message.bytes=");
        alterTopicAsTold("large");
        await().untilAsserted(() -> assertThat(rows.records("large")).isNotEmpty());

        // Room for any row, but not for one of the producer's batches.
        alterTopic("large", "max.message.bytes", "5000");
        rows.awaitAll(running, table, 0);
    }

    @Test
    void eventsWithoutKeysForACompactedTopic() throws Exception {
        rows.create("keyless", "keys", List.of());
        createTopic("keyless", "cleanup.policy", "compact");
        running.reload(rig.config());
        assertStops("keyless", "TOPIC_UNUSABLE", "compacted", "cleanup.policy=delete");

        alterTopicAsTold("keyless");
        rows.awaitVersion(running, "keyless", 1);
        await().untilAsserted(() -> assertThat(rows.records("keyless")).hasSize(10));
    }

    @Test
    void changedSettingsAndPartitions() throws Exception {
        RandomTable table = published("settings");
        rows.configure("settings", "topic", rig.name + ".elsewhere");
        running.reload(rig.config());
        table.append(2);
        assertStops("settings", "POSITION_UNSAFE", "rows.topic has changed", "--to 2 --only rows");
        rows.move("settings", "2");
        rows.awaitAll(running, table, 2);

        admin.createPartitions(Map.of(rows.topic("settings"), NewPartitions.increaseTo(2)))
                .all()
                .get();
        await().until(() -> table.append(1) > 0 && isStopped("settings"));
        assertStops("settings", "POSITION_UNSAFE", "gained partitions");

        rows.configure("settings", "topic", rig.name + ".elsewhere", "keys", List.of("id", "region"));
        running.reload(rig.config());
        assertStops("settings", "POSITION_UNSAFE", "rows.keys has changed from [id] to [id, region]");
    }

    @Test
    void aTopicDeletedWhileItIsWrittenTo() throws Exception {

        RandomTable table = published("deleted");
        admin.deleteTopics(List.of(rows.topic("deleted"))).all().get();
        // What is known of a topic lasts a few seconds.
        await().until(() -> table.append(1) > 0 && isStopped("deleted"));
        assertStops("deleted", "POSITION_UNSAFE", "has been deleted", "--to snapshot --only rows");

        rows.move("deleted", "snapshot");
        rows.awaitVersion(running, "deleted", table.latestVersion());
        await().untilAsserted(() -> assertThat(rows.records("deleted"))
                .filteredOn(record -> record.value().contains("\"op\":\"r\""))
                .hasSize(table.rows().size()));
    }

    @Test
    void eventsWithoutACursor() throws Exception {
        RandomTable table = published("lost");
        rig.stop(running);
        try (var producer = new KafkaProducer<>(rig.kafka, new StringSerializer(), new StringSerializer())) {
            producer.send(new ProducerRecord<>(new RowTopics(rig.name, 1).cursors(), "s.d.lost", null))
                    .get();
        }
        running = rig.start();
        table.append(2);
        assertStops("lost", "POSITION_UNSAFE", "there is no cursor");

        rows.move("lost", "2");
        rows.awaitAll(running, table, 0);
    }

    @Test
    void aTableReplacedWhileItsRowsAreBehind() throws IOException {
        RandomTable table = published("replaced");
        rig.publish("replaced");
        running.reload(rig.config());
        table.append(2);
        await().until(() -> Long.valueOf(2)
                .equals(rig.awaitState(running, "replaced", State.CURRENT).version()));
        Files.move(table.root(), folder.resolve("dropped"));
        RandomTable other = new RandomTable(table.root(), 1);
        List.of(3, 4, 5).forEach(other::append);
        rows.configure("replaced");
        running.reload(rig.config());

        assertStops("replaced", "TABLE_REPLACED", "version 1 is not the commit that was published");
        assertThat(rows.changes("replaced")).isEqualTo(changesOf(table, 0).subList(0, 10));
        rig.move("replaced", "snapshot");
        rows.awaitVersion(running, "replaced", 3);
        await().untilAsserted(() -> assertThat(rows.records("replaced")).hasSize(10 + 12));
    }

    private static RandomTable published(String name) {
        RandomTable table = rows.create(name);
        running.reload(rig.config());
        rows.awaitAll(running, table, 0);
        return table;
    }

    private static boolean isStopped(String name) {
        return RowsRig.status(running, name)
                .filter(status -> status.state() == State.STOPPED)
                .isPresent();
    }

    private static void assertStops(String name, String code, String... words) {
        Problem problem = rows.awaitStop(running, name, words[0]);
        assertThat(problem.code()).isEqualTo(code);
        assertThat(problem.message()).contains(words);
        rows.awaitVersion(running, "healthy", healthy.change(5));
    }

    private static void alterTopicAsTold(String name) throws Exception {
        String message = rows.awaitStop(running, name, "kafka-configs.sh").message();
        Matcher told =
                Pattern.compile("--topic (\\S+) --add-config (\\S+)=(\\S+)$").matcher(message);
        assertThat(told.find()).as(message).isTrue();
        assertThat(told.group(1)).isEqualTo(rows.topic(name));
        alterTopic(name, told.group(2), told.group(3));
    }

    private static void createTopic(String name, String setting, String value) throws Exception {
        admin.createTopics(List.of(new NewTopic(rows.topic(name), 1, (short) 1).configs(Map.of(setting, value))))
                .all()
                .get();
    }

    private static void alterTopic(String name, String setting, String value) throws Exception {
        AlterConfigOp change = new AlterConfigOp(new ConfigEntry(setting, value), AlterConfigOp.OpType.SET);
        admin.incrementalAlterConfigs(
                        Map.of(new ConfigResource(ConfigResource.Type.TOPIC, rows.topic(name)), List.of(change)))
                .all()
                .get();
    }
}
