package io.deltafeed.publisher.kafka;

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
    private final Map<Identity, Scan> scans = new ConcurrentHashMap<>();

    KeyScans(TopicReader reader) {
        this.reader = reader;
    }

    /**
     * Answers a question about the names of the tables that have records in a topic.
     *
     * @param tableOf gives null for the records of others that share the topic, whose keys may be countless
     * @param asOfNanos the answer holds for this moment or a later one
     */
    <T> T ask(
            TopicInfo topic,
            Function<ConsumerRecord<String, byte[]>, @Nullable String> tableOf,
            long asOfNanos,
            Function<Set<String>, T> question) {
        return scans.computeIfAbsent(new Identity(topic.name(), topic.id()), absent -> new Scan())
                .ask(topic, tableOf, asOfNanos, question);
    }

    /** The id alone does not do, since some brokers give every topic the same. */
    private record Identity(String name, String id) {}

    private final class Scan {
        private final Set<String> keys = new HashSet<>();
        private Map<TopicPartition, Long> reached = Map.of();
        private long begunNanos;

        synchronized <T> T ask(
                TopicInfo topic,
                Function<ConsumerRecord<String, byte[]>, @Nullable String> tableOf,
                long asOfNanos,
                Function<Set<String>, T> question) {
            if (reached.isEmpty() || begunNanos - asOfNanos < 0) {
                long now = System.nanoTime();
                if (!topic.hasId()) {
                    // The topic may have been created again, with other records at the offsets that were read.
                    keys.clear();
                    reached = Map.of();
                }
                reached = reader.read(Topics.partitionsOf(topic), reached, TopicReader.End.LOG_END, record -> {
                    if (record.value() == null) {
                        keys.remove(record.key());
                    } else {
                        Optional.ofNullable(tableOf.apply(record)).ifPresent(keys::add);
                    }
                });
                begunNanos = now;
            }
            return question.apply(keys);
        }
    }
}
