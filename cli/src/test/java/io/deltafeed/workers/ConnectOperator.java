package io.deltafeed.workers;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.broker.EmbeddedBroker;
import io.deltafeed.core.Json;
import io.deltafeed.testkit.ConnectWorker;
import io.deltafeed.testkit.Mirror;
import io.deltafeed.testkit.PeopleTable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import tools.jackson.databind.JsonNode;

/** An operator's steps on a worker whose connectors read {@link PeopleTable}s, and a look at their topics, each of one partition. */
record ConnectOperator(ConnectWorker worker, EmbeddedBroker broker, Admin admin) {
    /** The connector sends the ids and the notes. */
    void create(String connector, Map<String, String> properties) {
        Map<String, String> all = new HashMap<>(
                Map.of("keys", "id", "columns", "id,note", "feed", "auto", "exactly.once.support", "required"));
        all.putAll(properties);
        worker.put(connector, all);
    }

    void halt(String connector) {
        worker.require("PUT", "/connectors/" + connector + "/stop", null);
        worker.await("a stopped connector", () -> {
            JsonNode status = worker.status(connector);
            return status.at("/connector/state").asString("").equals("STOPPED")
                    && status.path("tasks").isEmpty();
        });
    }

    /** Does what the message says, with the topic and the request that it names. */
    void startAnew(String connector, String stop) throws Exception {
        Matcher remedy = Pattern.compile(
                        "stop the connector, delete the topic (\\S+) .* PATCH the connector's offsets with (\\S+), and resume")
                .matcher(stop);
        assertThat(remedy.find()).as(stop).isTrue();
        halt(connector);
        if (admin.listTopics().names().get().contains(remedy.group(1))) {
            admin.deleteTopics(List.of(remedy.group(1))).all().get();
        }
        worker.require("PATCH", "/connectors/" + connector + "/offsets", Json.MAPPER.readTree(remedy.group(2)));
        worker.require("PUT", "/connectors/" + connector + "/resume", null);
    }

    JsonNode taskOf(String connector) {
        return worker.status(connector).at("/tasks/0");
    }

    /** The one field of a partition holds that name. */
    JsonNode offsetOf(String connector, String name) {
        return worker.offsets(connector).stream()
                .filter(stored -> stored.get("partition")
                        .valueStream()
                        .anyMatch(field -> field.asString().equals(name)))
                .map(stored -> stored.get("offset"))
                .findFirst()
                .orElse(Json.MAPPER.missingNode());
    }

    void awaitVersion(String connector, String name, long version) {
        worker.await("version " + version + " of " + name, () -> {
            JsonNode offset = offsetOf(connector, name);
            return offset.path("complete").asBoolean(false)
                    && offset.get("version").asLong() == version;
        });
    }

    void awaitCopy(String connector, String topic, PeopleTable table) {
        awaitVersion(connector, table.root().getFileName().toString(), table.latestVersion());
        Mirror copy = new Mirror();
        recordsOf(topic).forEach(record -> copy.apply(record.key(), record.value()));
        List<Map<String, String>> rows = table.rows().stream()
                .map(row -> Map.of("id", String.valueOf(row.id()), "note", row.note()))
                .toList();
        assertThat(copy.equalsTable(rows)).as("%s%ntable: %s", copy, rows).isTrue();
    }

    /** Each as its operation and its version. */
    List<String> eventsOf(String topic) {
        return recordsOf(topic).stream()
                .map(record -> Json.MAPPER.readTree(record.value()).get("payload"))
                .map(event ->
                        event.get("op").asString() + event.at("/source/version").asLong())
                .toList();
    }

    /** It waits for any open transaction, since an offset may be seen a moment before its records. */
    List<ConsumerRecord<String, String>> recordsOf(String topic) {
        TopicPartition partition = new TopicPartition(topic, 0);
        long end = admin.listOffsets(Map.of(partition, OffsetSpec.latest()))
                .partitionResult(partition)
                .toCompletionStage()
                .toCompletableFuture()
                .join()
                .offset();
        Map<String, Object> settings = Map.of(
                "bootstrap.servers",
                broker.bootstrapServers(),
                "isolation.level",
                "read_committed",
                "auto.offset.reset",
                "earliest",
                "fetch.max.wait.ms",
                10);
        List<ConsumerRecord<String, String>> records = new ArrayList<>();
        try (var consumer = new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer())) {
            consumer.assign(List.of(partition));
            while (consumer.position(partition) < end) {
                consumer.poll(Duration.ofMillis(50)).forEach(records::add);
            }
        }
        return records;
    }
}
