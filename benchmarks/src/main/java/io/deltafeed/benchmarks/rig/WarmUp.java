package io.deltafeed.benchmarks.rig;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Map;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** Has a new broker compile its code, which would otherwise take a core from whichever side is measured first. */
final class WarmUp {
    private static final int TRANSACTIONS = 1000;
    private static final int RECORDS_PER_TRANSACTION = 1500;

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
}
