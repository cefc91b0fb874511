package io.deltafeed.benchmarks.rig;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** A new topic of one partition, which is deleted on closing. */
public final class Topic implements AutoCloseable {
    private static final long SETTLING_MILLIS = 500;

    private final Admin admin;
    private final String servers;
    private final TopicPartition partition;

    /** What a {@code read_committed} consumer finds, and when the broker got the first and the last of it. */
    public record Delivery(Fingerprint records, long firstMillis, long lastMillis) {
        public double seconds() {
            return (lastMillis - firstMillis) / 1e3;
        }

        public double perSecond() {
            return records.count() / seconds();
        }
    }

    Topic(Admin admin, String servers, String name) {
        this.admin = admin;
        this.servers = servers;
        this.partition = new TopicPartition(name, 0);
        admin.createTopics(List.of(new NewTopic(name, 1, (short) 1)))
                .all()
                .toCompletionStage()
                .toCompletableFuture()
                .join();
        // The broker learns of a topic a moment after the controller has created it, and a consumer waits for that.
        try (Consumer<byte[], byte[]> consumer = consumer(servers, partition)) {
            consumer.position(partition);
        }
    }

    public String name() {
        return partition.topic();
    }

    /** Offsets count the markers of transactions too, so it also waits until they stand still. */
    public void await(long records, Child producer) throws Exception {
        producer.await(() -> {
            long end = committedEnd();
            if (end < records) {
                return false;
            }
            Thread.sleep(SETTLING_MILLIS);
            return end == committedEnd();
        });
    }

    /** The first {@code limit} records, or all if there are fewer. */
    public Delivery read(long limit, Fingerprint.Hash hash) throws Exception {
        long end = committedEnd();
        Fingerprint seen = Fingerprint.NONE;
        long first = Long.MAX_VALUE;
        long last = 0;
        try (Consumer<byte[], byte[]> consumer = consumer(servers, partition)) {
            while (consumer.position(partition) < end && seen.count() < limit) {
                for (ConsumerRecord<byte[], byte[]> record : consumer.poll(Duration.ofMillis(100))) {
                    if (seen.count() < limit) {
                        seen = seen.plus(hash.of(record.key(), record.value()));
                        first = Math.min(first, record.timestamp());
                        last = record.timestamp();
                    }
                }
            }
        }
        return new Delivery(seen, first, last);
    }

    /** A consumer of what comes from now on. */
    public Consumer<byte[], byte[]> tail() throws Exception {
        Consumer<byte[], byte[]> consumer = consumer(servers, partition);
        consumer.seek(partition, committedEnd());
        consumer.poll(Duration.ofMillis(SETTLING_MILLIS));
        return consumer;
    }

    /** Of committed records, from the beginning. */
    public static Consumer<byte[], byte[]> consumer(String servers, TopicPartition partition) {
        Map<String, Object> settings = Map.of(
                "bootstrap.servers",
                servers,
                "isolation.level",
                "read_committed",
                "auto.offset.reset",
                "earliest",
                "max.poll.records",
                10_000,
                "receive.buffer.bytes",
                -1,
                "allow.auto.create.topics",
                false);
        var consumer = new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer());
        consumer.assign(List.of(partition));
        return consumer;
    }

    @Override
    public void close() {
        admin.deleteTopics(List.of(name()))
                .all()
                .toCompletionStage()
                .toCompletableFuture()
                .join();
    }

    private long committedEnd() throws Exception {
        ListOffsetsOptions committed = new ListOffsetsOptions(IsolationLevel.READ_COMMITTED);
        return admin.listOffsets(Map.of(partition, OffsetSpec.latest()), committed)
                .partitionResult(partition)
                .get()
                .offset();
    }
}
