package io.deltafeed.publisher.rows;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.deltafeed.config.RowsConfig;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Json;
import io.deltafeed.core.Sequence;
import io.deltafeed.publisher.kafka.RecordLimit;
import io.deltafeed.publisher.kafka.Refusals;
import io.deltafeed.publisher.kafka.SendWindow;
import io.deltafeed.publisher.kafka.TopicInfo;
import io.deltafeed.publisher.kafka.TopicSettings;
import io.deltafeed.publisher.table.Checkpoint;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.record.TimestampType;
import tools.jackson.databind.JsonNode;

/**
 * One partition of the topology as Kafka Streams runs it. A stale task is refused only when it commits offsets that it
 * has consumed, as in Kafka.
 */
final class SimulatedStreams implements TopicAccess {
    static final String REFUSED = "The topic refuses it.";

    private static final Duration TRANSACTION_TIMEOUT = Duration.ofSeconds(3);

    @SuppressWarnings("ArrayRecordComponent") // Inputs are never compared.
    private record Input(String table, boolean isTick, byte[] value) {}

    /** The committed records, by topic. */
    final Map<String, List<ConsumerRecord<byte[], byte[]>>> topics = new HashMap<>();

    final Map<String, byte[]> store = new HashMap<>();

    /** The rate of a slow link, or 0 for a fast one. */
    int bytesPerSecond;

    /** The topic that refuses every record, for a reason that no check shows. */
    String refusingTopic;

    int refusedTransactions;

    private final LongSupplier nanoTime;
    private final LongConsumer sleepNanos;
    private final Refusals refusals;
    private final List<Input> inputs = new ArrayList<>();
    private final Map<String, Integer> olderRecords = new HashMap<>();
    private final Map<List<String>, List<JsonNode>> parsed = new HashMap<>();
    private final boolean fences;
    private int committedOffset;
    private int generation;

    SimulatedStreams(boolean fences, LongSupplier nanoTime, LongConsumer sleepNanos) {
        this.nanoTime = nanoTime;
        this.sleepNanos = sleepNanos;
        this.refusals = new Refusals(nanoTime);
        this.fences = fences;
    }

    void addCheckpoint(String table, Checkpoint checkpoint) {
        inputs.add(new Input(table, false, checkpoint.toJson()));
    }

    /** The earlier owner is not told, which makes it a zombie. */
    Task assign(RowSink.Context context, Runnable beforeWrite) {
        generation++;
        return new Task(context, beforeWrite);
    }

    @Override
    public boolean hasOverruled(String table, Checkpoint checkpoint) {
        return false;
    }

    @Override
    public TopicInfo ensureTopic(RowsConfig rows) {
        return topic(rows.topic()).orElseThrow();
    }

    @Override
    public TopicInfo ensureTopic(String name, TopicSettings settings) {
        return topic(name).orElseThrow();
    }

    @Override
    public Optional<TopicInfo> topic(String name) {
        List<String> policy = List.of(name.endsWith(".rows") && !name.contains("unkeyed") ? "compact" : "delete");
        int maxBytes = name.contains("unkeyed") ? SimulatedRows.SMALL_RECORD_BYTES : 1 << 20;
        return Optional.of(
                refusals.admit(new TopicInfo(name, "id", 1, policy, new RecordLimit(maxBytes, maxBytes, Set.of()))));
    }

    @Override
    public boolean hasRefused(String topic) {
        return refusals.has(topic);
    }

    @Override
    public void requireWritable(String topic) {}

    @Override
    public boolean holdsEvents(TopicInfo topic, String table) {
        return topics.get(topic.name()).size() > olderRecords.get(topic.name());
    }

    @Override
    public Optional<String> anotherTableIn(TopicInfo topic, String table) {
        return Optional.empty();
    }

    @Override
    public List<Long> endOffsets(TopicInfo topic) {
        return List.of((long) topics.get(topic.name()).size());
    }

    @Override
    public Sequence<ConsumerRecords<byte[], byte[]>> scan(TopicInfo topic) {
        return Sequence.of(List.copyOf(topics.get(topic.name())))
                .map(record ->
                        new ConsumerRecords<>(Map.of(new TopicPartition(topic.name(), 0), List.of(record)), Map.of()));
    }

    /** With what an earlier epoch has left in it. */
    void addTopic(SimulatedRows table) {
        topics.put(table.topic(), new ArrayList<>());
        table.olderKeys()
                .forEach(key -> append(
                        table.topic(), key.getBytes(UTF_8), table.olderEvent().getBytes(UTF_8), 0, null));
        olderRecords.put(table.topic(), table.olderKeys().size());
    }

    List<ConsumerRecord<byte[], byte[]>> newRecords(SimulatedRows table) {
        List<ConsumerRecord<byte[], byte[]>> all = topics.get(table.topic());
        return all.subList(olderRecords.get(table.topic()), all.size());
    }

    /** The records of one table in a topic that tables share. */
    List<JsonNode> about(SimulatedRows table, String topic) {
        return parsed.getOrDefault(List.of(topic, table.name()), List.of());
    }

    /** A record's timestamp is the simulated time at which it was sent, in nanoseconds. */
    private void append(String topic, byte[] key, byte[] value, long sentNanos, Headers headers) {
        List<ConsumerRecord<byte[], byte[]>> records = topics.computeIfAbsent(topic, absent -> new ArrayList<>());
        records.add(new ConsumerRecord<>(
                topic,
                0,
                records.size(),
                sentNanos,
                TimestampType.CREATE_TIME,
                0,
                0,
                key,
                value,
                new RecordHeaders(headers),
                Optional.empty()));
        if (!topic.endsWith(".rows")) {
            parsed.computeIfAbsent(List.of(topic, new String(key, UTF_8)), absent -> new ArrayList<>())
                    .add(Json.MAPPER.readTree(value));
        }
    }

    final class Task implements RowTransaction {
        final RowSink sink;
        private final int ownGeneration = generation;
        private final Runnable beforeWrite;
        private final Map<String, byte[]> localStore = new HashMap<>(store);
        private final List<Runnable> writes = new ArrayList<>();
        private int offset = committedOffset;
        private boolean hasConsumed;

        private final SendWindow window = new SendWindow(nanoTime);
        private final Set<TopicInfo> written = new HashSet<>();

        private Task(RowSink.Context context, Runnable beforeWrite) {
            this.beforeWrite = beforeWrite;
            this.sink = new RowSink(context, table -> true, SimulatedStreams.this, this);
        }

        boolean isStale() {
            return ownGeneration != generation;
        }

        /** Returns whether there was a record. */
        boolean processOne() {
            if (offset == inputs.size()) {
                return false;
            }
            Input input = inputs.get(offset++);
            hasConsumed = true;
            if (input.isTick()) {
                sink.onTick(input.table(), input.value());
            } else {
                sink.onCheckpoint(input.table(), input.value(), true);
            }
            return true;
        }

        boolean hasOpenTransaction() {
            return hasConsumed || !writes.isEmpty();
        }

        /** Returns false, with nothing written, if the task is fenced, or the transaction is refused or too long. */
        boolean commit() {
            flush();
            for (TopicInfo topic : written) {
                if (topic.name().equals(refusingTopic)) {
                    refusals.add(topic, ErrorCode.TOPIC_UNUSABLE.error(REFUSED));
                    refusedTransactions++;
                    return false;
                }
            }
            if ((fences && hasConsumed && isStale()) || window.hasWaited(TRANSACTION_TIMEOUT)) {
                return false;
            }
            written.forEach(topic -> refusals.forget(topic.name()));
            written.clear();
            window.endTransaction();
            writes.forEach(Runnable::run);
            writes.clear();
            committedOffset = hasConsumed ? offset : committedOffset;
            hasConsumed = false;
            return true;
        }

        @Override
        public byte[] stored(String key) {
            return localStore.get(key);
        }

        @Override
        public void store(String key, byte[] value) {
            write(() -> store.compute(key, (same, old) -> value));
            localStore.compute(key, (same, old) -> value);
        }

        @Override
        public List<byte[]> storedUnder(String prefix) {
            return localStore.entrySet().stream()
                    .filter(entry -> entry.getKey().startsWith(prefix))
                    .map(Map.Entry::getValue)
                    .toList();
        }

        @Override
        public void send(String topic, int partition, byte[] key, byte[] value, Headers headers) {
            long sentNanos = nanoTime.getAsLong();
            write(() -> append(topic, key, value, sentNanos, headers));
            if (window.add(value)) {
                flush();
            }
        }

        @Override
        public void writeFor(String name, TopicInfo topic) {
            window.writeFor(name);
            written.add(topic);
        }

        @Override
        public boolean hasHadShare(int tables) {
            return window.hasHadShare(tables, Slices.TRANSACTION);
        }

        @Override
        public void tick(String table, byte[] value) {
            write(() -> inputs.add(new Input(table, true, value)));
        }

        /** The simulation commits when it likes. */
        @Override
        public void commitSoon() {}

        private void flush() {
            long nanos = bytesPerSecond == 0 ? 0 : window.bytes() * 1_000_000_000 / bytesPerSecond;
            sleepNanos.accept(nanos);
            window.acknowledge(Duration.ofNanos(nanos), Duration.ZERO, window.bytes());
        }

        private void write(Runnable onCommit) {
            beforeWrite.run();
            writes.add(onCommit);
        }
    }
}
