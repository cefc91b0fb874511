package io.deltafeed.benchmarks.rig;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** Has a new broker compile its code, which would otherwise take a core from whichever side is measured first. */
final class WarmUp {
    static final int CHATTERERS = 6;

    private static final int TRANSACTIONS = 1000;
    private static final int RECORDS_PER_TRANSACTION = 1500;
    private static final int SMALL_TRANSACTIONS = 1500;

    private WarmUp() {}

    @SuppressWarnings("FutureReturnValueIgnored") // A failed send fails the commit.
    static void fill(String servers, String topic) {
        Map<String, Object> settings =
                Map.of("bootstrap.servers", servers, "transactional.id", topic, "compression.type", "lz4");
        try (var producer = new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer())) {
            producer.initTransactions();
            for (int transaction = 0; transaction < TRANSACTIONS; transaction++) {
                producer.beginTransaction();
                for (int i = 0; i < RECORDS_PER_TRANSACTION; i++) {
                    String key = "{\"id\":" + i + "}";
                    producer.send(new ProducerRecord<>(
                            topic, key.getBytes(UTF_8), key.repeat(30).getBytes(UTF_8)));
                }
                producer.commitTransaction();
            }
        }
    }

    /** The requests of a large lake: small transactions that also commit offsets, and a consumer that follows them. */
    @SuppressWarnings("FutureReturnValueIgnored") // A failed send fails the commit.
    static void chatter(String servers, Topic topic) throws Exception {
        Map<String, Object> settings = Map.of("bootstrap.servers", servers, "transactional.id", topic.name());
        TopicPartition partition = new TopicPartition(topic.name(), 0);
        try (var producer = new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer());
                var member = new KafkaConsumer<>(
                        Map.<String, Object>of("bootstrap.servers", servers, "group.id", topic.name()),
                        new ByteArrayDeserializer(),
                        new ByteArrayDeserializer());
                var follower = topic.tail();
                var admin = Admin.create(Map.<String, Object>of("bootstrap.servers", servers))) {
            producer.initTransactions();
            for (int transaction = 0; transaction < SMALL_TRANSACTIONS; transaction++) {
                producer.beginTransaction();
                producer.send(new ProducerRecord<>(topic.name(), new byte[20], new byte[500]));
                admin.describeTopics(List.of(topic.name()));
                producer.sendOffsetsToTransaction(
                        Map.of(partition, new OffsetAndMetadata(transaction)), member.groupMetadata());
                producer.commitTransaction();
                follower.poll(Duration.ZERO);
            }
        }
    }
}
