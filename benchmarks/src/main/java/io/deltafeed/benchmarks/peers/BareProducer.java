package io.deltafeed.benchmarks.peers;

import io.deltafeed.benchmarks.rig.Topic;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/**
 * The ceiling for lines: it loads a topic into memory, then only sends it, to one topic after another.
 * Arguments: servers, the topic to load, its number of records, the topics to fill.
 */
public final class BareProducer {
    private static final int RECORDS_PER_TRANSACTION = 10_000;

    private BareProducer() {}

    public static void main(String[] args) {
        List<ConsumerRecord<byte[], byte[]>> records = new ArrayList<>();
        try (Consumer<byte[], byte[]> consumer = Topic.consumer(args[0], new TopicPartition(args[1], 0))) {
            while (records.size() < Integer.parseInt(args[2])) {
                consumer.poll(Duration.ofSeconds(1)).forEach(records::add);
            }
        }
        Map<String, Object> settings = Map.of(
                "bootstrap.servers",
                args[0],
                "transactional.id",
                args[3],
                "compression.type",
                "lz4",
                "batch.size",
                262_144,
                "linger.ms",
                100,
                "send.buffer.bytes",
                -1);
        try (var producer = new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer())) {
            producer.initTransactions();
            for (String topic : List.of(args).subList(3, args.length)) {
                for (int i = 0; i < records.size(); i += RECORDS_PER_TRANSACTION) {
                    send(producer, topic, records.subList(i, Math.min(i + RECORDS_PER_TRANSACTION, records.size())));
                }
            }
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A failed send fails the commit.
    private static void send(
            Producer<byte[], byte[]> producer, String topic, List<ConsumerRecord<byte[], byte[]>> records) {
        producer.beginTransaction();
        for (ConsumerRecord<byte[], byte[]> record : records) {
            producer.send(new ProducerRecord<>(topic, 0, record.key(), record.value(), record.headers()));
        }
        producer.commitTransaction();
    }
}
