package io.deltafeed.publisher.rows;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.deltafeed.config.RowsConfig;
import io.deltafeed.core.Sequence;
import io.deltafeed.publisher.kafka.TopicInfo;
import io.deltafeed.publisher.table.Checkpoint;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Header;

/**
 * One partition of the topology as Kafka Streams runs it. A stale task is refused only when it commits offsets that it
 * has consumed, as in Kafka.
 */
final class SimulatedStreams implements TopicAccess {
    @SuppressWarnings("ArrayRecordComponent") // Inputs are never compared.
    private record Input(String table, boolean isTick, byte[] value) {}

    /** The committed records, by topic. */
    final Map<String, List<ConsumerRecord<byte[], byte[]>>> topics = new HashMap<>();

    final Map<String, byte[]> store = new HashMap<>();
    private final List<Input> inputs = new ArrayList<>();
    private final Map<String, Integer> olderRecords = new HashMap<>();
    private final boolean fences;
    private int committedOffset;
    private int generation;

    SimulatedStreams(boolean fences) {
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
    public Optional<TopicInfo> topic(String name) {
        return Optional.of(
                new TopicInfo(name, "id", 1, List.of(name.contains("unkeyed") ? "delete" : "compact"), 1 << 20));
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
                        table.topic(), key.getBytes(UTF_8), table.olderEvent().getBytes(UTF_8)));
        olderRecords.put(table.topic(), table.olderKeys().size());
    }

    List<ConsumerRecord<byte[], byte[]>> newRecords(SimulatedRows table) {
        List<ConsumerRecord<byte[], byte[]>> all = topics.get(table.topic());
        return all.subList(olderRecords.get(table.topic()), all.size());
    }

    private void append(String topic, byte[] key, byte[] value) {
        topics.get(topic).add(new ConsumerRecord<>(topic, 0, topics.get(topic).size(), key, value));
    }

    final class Task implements RowTransaction {
        final RowSink sink;
        private final int ownGeneration = generation;
        private final Runnable beforeWrite;
        private final Map<String, byte[]> localStore = new HashMap<>(store);
        private final List<Runnable> writes = new ArrayList<>();
        private int offset = committedOffset;
        private boolean hasConsumed;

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
                sink.onCheckpoint(input.table(), input.value());
            }
            return true;
        }

        boolean hasOpenTransaction() {
            return hasConsumed || !writes.isEmpty();
        }

        /** Returns false, with nothing written, if the task is fenced. */
        boolean commit() {
            if (fences && hasConsumed && isStale()) {
                return false;
            }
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
            write(() -> store.put(key, value));
            localStore.put(key, value);
        }

        @Override
        public void send(byte[] key, Outgoing record, List<Header> headers) {
            write(() -> append(record.topic(), key, record.value()));
        }

        @Override
        public void tickAndCommit(String table, byte[] value) {
            write(() -> inputs.add(new Input(table, true, value)));
        }

        private void write(Runnable onCommit) {
            beforeWrite.run();
            writes.add(onCommit);
        }
    }
}
