package io.deltafeed.publisher.kafka;

import io.deltafeed.core.ErrorCode;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;

/** Reads the committed records of partitions, up to the end that they had when reading began. */
public final class TopicReader {
    private static final Duration POLL = Duration.ofMillis(20);
    private static final Duration MAX_STALL = Duration.ofSeconds(15);

    private final KafkaClients clients;
    private final Topics topics;

    public enum End {
        /** Waits for open transactions to be decided, so that nothing committed so far is missed. */
        LOG_END(IsolationLevel.READ_UNCOMMITTED),
        /** Stops at the first open transaction. */
        STABLE(IsolationLevel.READ_COMMITTED);

        private final IsolationLevel isolation;

        End(IsolationLevel isolation) {
            this.isolation = isolation;
        }
    }

    TopicReader(KafkaClients clients, Topics topics) {
        this.clients = clients;
        this.topics = topics;
    }

    /** The last value of each key that has one. */
    public Map<String, byte[]> lastValues(Collection<TopicPartition> partitions, End end) {
        Map<String, byte[]> values = new HashMap<>();
        read(partitions, Map.of(), end, record -> {
            if (record.key() != null) {
                values.compute(record.key(), (key, earlier) -> record.value());
            }
        });
        return values;
    }

    /**
     * Hands each record on, in order within its partition.
     *
     * @param from where to begin; a partition without an entry is read from its start
     * @return where to begin the next time
     */
    public Map<TopicPartition, Long> read(
            Collection<TopicPartition> partitions,
            Map<TopicPartition, Long> from,
            End end,
            java.util.function.Consumer<ConsumerRecord<String, byte[]>> handler) {
        Map<TopicPartition, Long> ends = topics.offsets(partitions, OffsetSpec.latest(), end.isolation);
        Map<TopicPartition, Long> unread = new HashMap<>(ends);
        unread.entrySet().removeIf(partition -> partition.getValue() <= from.getOrDefault(partition.getKey(), 0L));
        if (unread.isEmpty()) {
            return ends;
        }
        try (Consumer<String, byte[]> consumer = clients.reader()) {
            consumer.assign(unread.keySet());
            unread.keySet().stream()
                    .filter(from::containsKey)
                    .forEach(partition -> consumer.seek(partition, from.getOrDefault(partition, 0L)));
            long lastProgress = System.nanoTime();
            for (long left = Long.MAX_VALUE; left > 0; ) {
                consumer.poll(POLL).forEach(handler);
                long stillLeft = unread.entrySet().stream()
                        .mapToLong(partition ->
                                Math.max(0, partition.getValue() - consumer.position(partition.getKey(), MAX_STALL)))
                        .sum();
                if (stillLeft < left) {
                    lastProgress = System.nanoTime();
                } else if (System.nanoTime() - lastProgress > MAX_STALL.toNanos()) {
                    throw ErrorCode.KAFKA_UNAVAILABLE.error("Reading " + unread.keySet()
                            + " has stalled: a broker is away, or a transaction is still open.");
                }
                left = stillLeft;
            }
            return ends;
        } catch (KafkaException e) {
            throw clients.explain(e, "read " + unread.keySet());
        }
    }
}
