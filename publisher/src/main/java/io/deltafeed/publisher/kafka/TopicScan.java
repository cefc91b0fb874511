package io.deltafeed.publisher.kafka;

import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Sequence;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** One pass over the committed records of partitions, to the end that they had when it began. One thread at a time. */
final class TopicScan<K> implements Sequence<ConsumerRecords<K, byte[]>> {
    private static final Duration POLL = Duration.ofMillis(20);
    private static final Duration MAX_STALL = Duration.ofSeconds(15);

    private final KafkaClients clients;
    private final Supplier<Consumer<K, byte[]>> consumers;
    private final Map<TopicPartition, Long> from;
    private final Map<TopicPartition, Long> ends;
    private @Nullable Consumer<K, byte[]> consumer;
    private long recordsLeft;
    private long stalledNanos;

    /** @param from where to begin; a partition without an entry is read from its start */
    TopicScan(
            KafkaClients clients,
            Supplier<Consumer<K, byte[]>> consumers,
            Map<TopicPartition, Long> from,
            Map<TopicPartition, Long> ends) {
        this.clients = clients;
        this.consumers = consumers;
        this.from = from;
        this.ends = new HashMap<>(ends);
        this.ends.entrySet().removeIf(end -> end.getValue() <= from.getOrDefault(end.getKey(), 0L));
        this.recordsLeft = this.ends.isEmpty() ? 0 : Long.MAX_VALUE;
    }

    /** What arrives within a moment, which may be nothing, in order within each partition. */
    @Override
    public @Nullable ConsumerRecords<K, byte[]> next() {
        if (recordsLeft == 0) {
            return null;
        }
        try {
            long startNanos = System.nanoTime();
            Consumer<K, byte[]> open = consumer != null ? consumer : open();
            ConsumerRecords<K, byte[]> records = open.poll(POLL);
            long left = ends.entrySet().stream()
                    .mapToLong(end -> Math.max(0, end.getValue() - open.position(end.getKey(), MAX_STALL)))
                    .sum();
            stalledNanos = left < recordsLeft ? 0 : stalledNanos + System.nanoTime() - startNanos;
            if (stalledNanos > MAX_STALL.toNanos()) {
                throw ErrorCode.KAFKA_UNAVAILABLE.error(
                        "Reading " + ends.keySet() + " has stalled: a broker is away, or a transaction is still open.");
            }
            recordsLeft = left;
            return records;
        } catch (KafkaException e) {
            throw clients.explain(e, "read " + ends.keySet());
        }
    }

    @Override
    public void close() {
        if (consumer != null) {
            // The consumer would refuse to close quietly on a thread that is interrupted, as when deltafeed stops.
            boolean wasInterrupted = Thread.interrupted();
            consumer.close(CloseOptions.timeout(Duration.ZERO));
            consumer = null;
            if (wasInterrupted) {
                Thread.currentThread().interrupt();
            }
        }
        recordsLeft = 0;
    }

    private Consumer<K, byte[]> open() {
        Consumer<K, byte[]> opened = consumers.get();
        consumer = opened;
        opened.assign(ends.keySet());
        ends.keySet().stream()
                .filter(from::containsKey)
                .forEach(partition -> opened.seek(partition, from.getOrDefault(partition, 0L)));
        return opened;
    }
}
