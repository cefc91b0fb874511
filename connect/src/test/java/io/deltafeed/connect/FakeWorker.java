package io.deltafeed.connect;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.deltafeed.core.Json;
import io.deltafeed.testkit.Mirror;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Stream;
import javax.management.JMException;
import javax.management.ObjectName;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.metrics.PluginMetrics;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.errors.ConnectException;
import org.apache.kafka.connect.json.JsonConverter;
import org.apache.kafka.connect.source.SourceRecord;
import org.apache.kafka.connect.source.SourceTaskContext;
import org.apache.kafka.connect.storage.OffsetStorageReader;
import tools.jackson.core.type.TypeReference;
import tools.jackson.databind.JsonNode;

/** A worker's loop in the test's own thread, so that a task can be stopped after any record. Offsets pass through JSON. */
final class FakeWorker implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofMinutes(1);
    private static final RecordMetadata ACKNOWLEDGED = new RecordMetadata(new TopicPartition("t", 0), 0, 0, 0, 0, 0);
    private static final JsonConverter CONVERTER = new JsonConverter();

    static {
        CONVERTER.configure(Map.of(), false);
    }

    /** As {@code JsonConverter} writes it, without the time at which it was read. */
    record Sent(String topic, String key, String value) {
        JsonNode payload() {
            return Json.MAPPER.readTree(value == null ? "{}" : value).path("payload");
        }
    }

    final Map<String, String> properties = new HashMap<>(Map.of("name", "test"));
    final Map<Map<String, ?>, Map<String, Object>> offsets = new HashMap<>();
    final List<Sent> events = new ArrayList<>();
    final List<Sent> heartbeats = new ArrayList<>();
    boolean storesOffsets = true;
    boolean acknowledges = true;
    boolean dropsHeartbeats;
    Consumer<SourceRecord> transform = record -> {};

    private final List<DeltaSourceTask> tasks = new ArrayList<>();
    private final Map<Map<String, ?>, Map<String, Object>> unstored = new HashMap<>();
    private final Deque<SourceRecord> polled = new ArrayDeque<>();
    private int turn;

    /** Takes each property as {@code name=value}. */
    FakeWorker(String... given) {
        set(given);
    }

    static FakeWorker of(Path table, String... given) {
        return new FakeWorker("location=" + table, "topic=rows").set(given);
    }

    FakeWorker set(String... given) {
        Stream.of(given).map(property -> property.split("=", 2)).forEach(pair -> properties.put(pair[0], pair[1]));
        return this;
    }

    /** Whatever has been polled and not yet sent is lost, as are offsets that were not stored. */
    FakeWorker restart() {
        close();
        DeltaSourceConnector connector = new DeltaSourceConnector();
        connector.start(properties);
        for (Map<String, String> config :
                connector.taskConfigs(Integer.parseInt(properties.getOrDefault("tasks.max", "1")))) {
            DeltaSourceTask task = new DeltaSourceTask();
            tasks.add(task);
            task.initialize(new Context());
            task.start(config);
        }
        return this;
    }

    /** Sends one record, or else polls the next task once. */
    void step() {
        if (tasks.isEmpty()) {
            restart();
        }
        if (polled.isEmpty()) {
            turn = (turn + 1) % tasks.size();
            try {
                polled.addAll(requireNonNullElse(tasks.get(turn).poll(), List.of()));
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
        } else {
            send(polled.remove());
        }
        if (storesOffsets) {
            offsets.putAll(unstored);
            unstored.clear();
        }
        tasks.get(turn).commit();
    }

    FakeWorker runUntil(BooleanSupplier condition) {
        for (long start = System.nanoTime(); !condition.getAsBoolean(); step()) {
            assertThat(Duration.ofNanos(System.nanoTime() - start))
                    .as("waiting at %s", offsets)
                    .isLessThan(PATIENCE);
        }
        return this;
    }

    /** For a connector of one table. */
    FakeWorker runTo(long version) {
        return runUntil(() -> offsets.values().stream().anyMatch(offset -> isAt(offset, version)));
    }

    FakeWorker runTo(String table, long version) {
        return runUntil(() -> isAt(offsetOf(table), version));
    }

    /** What the task's status would show. */
    String runUntilFailure() {
        return catchThrowableOfType(ConnectException.class, () -> runUntil(() -> false))
                .getMessage();
    }

    Map<String, Object> offsetOf(String table) {
        return offsets.getOrDefault(Map.of("table", table), Map.of());
    }

    /** Stops the connector, and takes the body of a PATCH. */
    void alter(String body) {
        close();
        Map<Map<String, ?>, Map<String, ?>> altered = new HashMap<>();
        Json.MAPPER
                .readTree(body)
                .get("offsets")
                .forEach(entry -> altered.put(mapOf(entry.get("partition")), mapOf(entry.get("offset"))));
        assertThat(new DeltaSourceConnector().alterOffsets(properties, altered)).isTrue();
        altered.forEach((partition, offset) -> offsets.put(partition, mapOf(offset)));
    }

    Mirror mirror(String topic) {
        Mirror mirror = new Mirror();
        events.stream()
                .filter(sent -> sent.topic().equals(topic))
                .forEach(sent -> mirror.apply(sent.key(), sent.value()));
        return mirror;
    }

    Object metric(int task, String attribute) {
        try {
            return ManagementFactory.getPlatformMBeanServer().getAttribute(bean(task), attribute);
        } catch (JMException e) {
            throw new AssertionError(e);
        }
    }

    ObjectName bean(int task) throws JMException {
        return new ObjectName("io.deltafeed:type=source-task,connector=" + properties.get("name") + ",task=" + task);
    }

    @Override
    public void close() {
        tasks.forEach(DeltaSourceTask::stop);
        tasks.clear();
        polled.clear();
        unstored.clear();
    }

    static boolean isAt(Map<String, Object> offset, long version) {
        return Boolean.TRUE.equals(offset.get("complete"))
                && !offset.containsKey("tombstoneDue")
                && ((Number) offset.get("version")).longValue() == version;
    }

    static Map<String, Object> mapOf(Object value) {
        return Json.MAPPER.readValue(Json.MAPPER.writeValueAsString(value), new TypeReference<>() {});
    }

    static String withoutReadTime(String value) {
        return value == null
                ? null
                : value.replaceFirst(",\"ts_ms\":\\d+,\"source\":\\{\"connector\"", ",\"source\":{\"connector\"");
    }

    private void send(SourceRecord record) {
        boolean isHeartbeat = record.topic().equals("deltafeed.heartbeats");
        boolean isDropped = isHeartbeat && dropsHeartbeats;
        if (!isDropped) {
            transform.accept(record);
            (isHeartbeat ? heartbeats : events)
                    .add(new Sent(
                            record.topic(),
                            json(record.keySchema(), record.key()),
                            withoutReadTime(json(record.valueSchema(), record.value()))));
            unstored.put(record.sourcePartition(), mapOf(record.sourceOffset()));
        }
        if (acknowledges) {
            tasks.get(turn).commitRecord(record, isDropped ? null : ACKNOWLEDGED);
        }
    }

    private static String json(Schema schema, Object value) {
        byte[] bytes = value == null || value instanceof byte[]
                ? (byte[]) value
                : CONVERTER.fromConnectData("t", schema, value);
        return bytes == null ? null : new String(bytes, UTF_8);
    }

    private final class Context implements SourceTaskContext, OffsetStorageReader {
        @Override
        public Map<String, String> configs() {
            return properties;
        }

        @Override
        public OffsetStorageReader offsetStorageReader() {
            return this;
        }

        @Override
        public PluginMetrics pluginMetrics() {
            throw new UnsupportedOperationException("Connect 3.7 has none.");
        }

        @Override
        public <T> Map<String, Object> offset(Map<String, T> partition) {
            return offsets.get(partition);
        }

        @Override
        public <T> Map<Map<String, T>, Map<String, Object>> offsets(Collection<Map<String, T>> partitions) {
            Map<Map<String, T>, Map<String, Object>> found = new HashMap<>();
            partitions.forEach(partition -> found.put(partition, offset(partition)));
            return found;
        }
    }
}
