package io.deltafeed.publisher.rows;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.deltafeed.core.ErrorCode;
import io.deltafeed.publisher.kafka.Cluster;
import io.deltafeed.publisher.kafka.TopicInfo;
import io.deltafeed.publisher.kafka.Topics;
import io.deltafeed.publisher.lines.CheckpointHeaders;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.streams.processor.PunctuationType;
import org.apache.kafka.streams.processor.api.ContextualProcessor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.processor.internals.InternalProcessorContext;
import org.apache.kafka.streams.processor.internals.RecordCollector;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.jspecify.annotations.Nullable;

/** Connects the {@link RowSink} of one checkpoint partition to Kafka Streams. */
final class RowProcessor extends ContextualProcessor<String, byte[], Void, Void> implements RowTransaction {
    static final Duration LOOK_INTERVAL = Duration.ofMillis(100);

    /** @param owned the partitions that have a processor */
    record Shared(
            Cluster cluster, String checkpointTopic, RowTopics topics, Set<Integer> owned, RowSink.Context sinks) {}

    private final Shared shared;
    private @Nullable RowSink sink;
    private @Nullable RowProducer producer;
    private boolean hasRun;
    /** Of the records being sent. The commit's own time would let retention delete a backfill at once. */
    private long nowMillis;

    RowProcessor(Shared shared) {
        this.shared = shared;
    }

    @Override
    public void init(ProcessorContext<Void, Void> context) {
        super.init(context);
        refuseRevival();
        RowSink opened = new RowSink(
                shared.sinks(),
                table -> Topics.partitionOf(table, shared.topics().partitions()) == partition(),
                new KafkaTopicAccess(shared.cluster(), new TopicPartition(shared.checkpointTopic(), partition())),
                this);
        sink = opened;
        context.schedule(LOOK_INTERVAL, PunctuationType.WALL_CLOCK_TIME, now -> opened.look());
        shared.owned().add(partition());
    }

    @Override
    public void process(Record<String, byte[]> record) {
        if (record.key() == null || record.value() == null) {
            return;
        }
        nowMillis = System.currentTimeMillis();
        if (context()
                .recordMetadata()
                .orElseThrow()
                .topic()
                .equals(shared.topics().ticks())) {
            requireNonNull(sink).onTick(record.key(), record.value());
        } else {
            requireNonNull(sink)
                    .onCheckpoint(record.key(), record.value(), !CheckpointHeaders.isRoutine(record.headers()));
        }
    }

    @Override
    public void close() {
        // A task that never ran is closed too.
        if (sink != null) {
            sink.close();
            sink = null;
            shared.owned().remove(partition());
        }
    }

    @Override
    public byte @Nullable [] stored(String key) {
        return cursors().get(key);
    }

    @Override
    public void store(String key, byte @Nullable [] value) {
        cursors().put(key, value);
    }

    @Override
    public List<byte[]> storedUnder(String prefix) {
        List<byte[]> values = new ArrayList<>();
        try (KeyValueIterator<String, byte[]> entries = cursors().prefixScan(prefix, new StringSerializer())) {
            entries.forEachRemaining(entry -> values.add(entry.value));
        }
        return values;
    }

    @Override
    public void writeFor(String table, TopicInfo topic) {
        producer = RowProducer.ofThisThread();
        producer.writeFor(table, topic);
    }

    @Override
    public boolean hasHadShare(int tables) {
        return requireNonNull(producer).window().hasHadShare(tables, Slices.TRANSACTION);
    }

    /**
     * It hands the record to the task's collector, as a sink node or a store's changelog does. The way through a sink node
     * copies the headers twice more and measures each record, which takes a fifth of this thread's time.
     */
    @Override
    public void send(
            String topic, int partition, byte @Nullable [] key, byte @Nullable [] value, @Nullable Headers headers) {
        ProducerRecord<byte[], byte[]> record =
                new ProducerRecord<>(topic, partition == BY_KEY ? null : partition, nowMillis, key, value, headers);
        ((RecordCollector.Supplier) context())
                .recordCollector()
                .send(key, value, RowTopology.PROCESSOR, (InternalProcessorContext<?, ?>) context(), record);
    }

    @Override
    public void tick(String table, byte[] value) {
        nowMillis = System.currentTimeMillis();
        send(shared.topics().ticks(), partition(), table.getBytes(UTF_8), value, null);
    }

    @Override
    public void commitSoon() {
        // While each commit waits for a quota, the next regular one takes all waiting tables along, which is quicker.
        if (!RowProducer.ofThisThread().window().isInLongThrottle()) {
            context().commit();
        }
    }

    /**
     * Kafka Streams revives a task whose commit has timed out, with this same processor. If the transaction could not be
     * aborted either, Streams 4.4 restores the emptied store only from the last offset that the task wrote, so cursors
     * would be missing or out of date. Failing here starts the topology again, and a new task restores the whole store.
     */
    private void refuseRevival() {
        if (hasRun) {
            throw ErrorCode.KAFKA_UNAVAILABLE.error(
                    "A transaction has timed out, so the cursors are being read again.");
        }
        hasRun = true;
    }

    private KeyValueStore<String, byte[]> cursors() {
        return context().getStateStore(RowTopics.STORE);
    }

    private int partition() {
        return context().taskId().partition();
    }
}
