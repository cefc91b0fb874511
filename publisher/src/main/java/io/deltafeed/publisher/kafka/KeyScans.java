package io.deltafeed.publisher.kafka;

import io.deltafeed.publisher.feed.TopicInfo;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Which tables have records in a topic. Each record is read once, however many tables ask. Thread-safe. */
final class KeyScans {
    private final TopicReader reader;
    private final Map<String, Scan> byTopicId = new ConcurrentHashMap<>();

    KeyScans(TopicReader reader) {
        this.reader = reader;
    }

    /**
     * @param tableOf gives null for the records of others that share the topic, whose keys may be countless
     * @param asOfNanos the answer holds for this moment or a later one
     */
    boolean holds(
            TopicInfo topic,
            Function<ConsumerRecord<String, byte[]>, @Nullable String> tableOf,
            String table,
            long asOfNanos) {
        return byTopicId.computeIfAbsent(topic.id(), id -> new Scan()).holds(topic, tableOf, table, asOfNanos);
    }

    private final class Scan {
        private final Set<String> keys = new HashSet<>();
        private Map<TopicPartition, Long> reached = Map.of();
        private long begunNanos;

        synchronized boolean holds(
                TopicInfo topic,
                Function<ConsumerRecord<String, byte[]>, @Nullable String> tableOf,
                String table,
                long asOfNanos) {
            if (reached.isEmpty() || begunNanos - asOfNanos < 0) {
                long now = System.nanoTime();
                reached = reader.read(Topics.partitionsOf(topic), reached, TopicReader.End.LOG_END, record -> {
                    if (record.value() == null) {
                        keys.remove(record.key());
                    } else {
                        Optional.ofNullable(tableOf.apply(record)).ifPresent(keys::add);
                    }
                });
                begunNanos = now;
            }
            return keys.contains(table);
        }
    }
}
