package io.deltafeed.publisher.rows;

import java.util.Map;
import java.util.Set;
import java.util.concurrent.Future;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.streams.KafkaClientSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The usual clients of Kafka Streams, but for one saving. The callback that Streams gives an event keeps it in memory
 * until the broker answers, which doubles the work of the garbage collector. Only a failure matters, and that fails the
 * whole transaction, so the first callback of a run of events reports for all of them.
 */
record StreamsClients(RowTopics topics) implements KafkaClientSupplier {
    @Override
    public Producer<byte[], byte[]> getProducer(Map<String, Object> config) {
        Set<String> ownTopics = Set.of(topics.ticks(), topics.cursors());
        return new KafkaProducer<>(config, new ByteArraySerializer(), new ByteArraySerializer()) {
            private String topic = "";
            private @Nullable Callback reporter;

            @Override
            public void beginTransaction() {
                topic = "";
                super.beginTransaction();
            }

            @Override
            public Future<RecordMetadata> send(ProducerRecord<byte[], byte[]> record, Callback callback) {
                if (!record.topic().equals(topic) || ownTopics.contains(topic)) {
                    topic = record.topic();
                    reporter = ownTopics.contains(topic) ? callback : onlyFailures(callback);
                }
                return super.send(record, reporter);
            }
        };
    }

    @Override
    public Admin getAdmin(Map<String, Object> config) {
        return Admin.create(config);
    }

    @Override
    public Consumer<byte[], byte[]> getConsumer(Map<String, Object> config) {
        return new KafkaConsumer<>(config, new ByteArrayDeserializer(), new ByteArrayDeserializer());
    }

    @Override
    public Consumer<byte[], byte[]> getRestoreConsumer(Map<String, Object> config) {
        return getConsumer(config);
    }

    @Override
    public Consumer<byte[], byte[]> getGlobalConsumer(Map<String, Object> config) {
        return getConsumer(config);
    }

    private static Callback onlyFailures(Callback callback) {
        return (sent, failure) -> {
            if (failure != null) {
                callback.onCompletion(sent, failure);
            }
        };
    }
}
