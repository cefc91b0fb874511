package io.deltafeed.publisher.rows;

import io.deltafeed.publisher.rows.cursor.RowTopics;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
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

/**
 * Follows the transactions of the topology's one thread. Kafka Streams tells a processor nothing of them, so this
 * supplies the producer. Only that thread uses it.
 */
final class Transactions implements KafkaClientSupplier {
    private final List<Runnable> onCommit = new ArrayList<>();
    private final Map<String, Callback> failureReporters = new HashMap<>();
    private final Set<String> ownTopics;
    private boolean open;
    private long begunNanos;

    Transactions(RowTopics topics) {
        this.ownTopics = Set.of(topics.ticks(), topics.cursors());
    }

    /** When the open transaction began; without one, now. */
    long begunNanos() {
        return open ? begunNanos : System.nanoTime();
    }

    /** Of the open transaction, or else of the next. If that does not commit, the action never runs. */
    void afterCommit(Runnable action) {
        onCommit.add(action);
    }

    @Override
    public Producer<byte[], byte[]> getProducer(Map<String, Object> config) {
        end();
        return new KafkaProducer<>(config, new ByteArraySerializer(), new ByteArraySerializer()) {
            @Override
            public void beginTransaction() {
                super.beginTransaction();
                open = true;
                begunNanos = System.nanoTime();
            }

            @Override
            public Future<RecordMetadata> send(ProducerRecord<byte[], byte[]> record, Callback callback) {
                return super.send(
                        record, ownTopics.contains(record.topic()) ? callback : reporter(record.topic(), callback));
            }

            @Override
            public void commitTransaction() {
                List<Runnable> actions = end();
                super.commitTransaction();
                actions.forEach(Runnable::run);
            }

            @Override
            public void abortTransaction() {
                end();
                super.abortTransaction();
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

    /**
     * The callback that Kafka Streams gives an event keeps it in memory until the broker answers, which doubles the
     * work of the garbage collector. Only a failure matters, and fails the whole transaction, so one reports for all.
     */
    private Callback reporter(String topic, Callback first) {
        return failureReporters.computeIfAbsent(topic, absent -> (sent, failure) -> {
            if (failure != null) {
                first.onCompletion(sent, failure);
            }
        });
    }

    private List<Runnable> end() {
        open = false;
        failureReporters.clear();
        List<Runnable> actions = List.copyOf(onCommit);
        onCommit.clear();
        return actions;
    }
}
