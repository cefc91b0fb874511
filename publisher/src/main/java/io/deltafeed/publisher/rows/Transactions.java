package io.deltafeed.publisher.rows;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.streams.KafkaClientSupplier;

/**
 * Follows the transactions of the topology's one thread. Kafka Streams tells a processor nothing of them, so this
 * supplies the producer. Only that thread uses it.
 */
final class Transactions implements KafkaClientSupplier {
    private final List<Runnable> onCommit = new ArrayList<>();
    private boolean open;
    private long begunNanos;

    /** When the open transaction began; without one, now. */
    long begunNanos() {
        return open ? begunNanos : System.nanoTime();
    }

    /** Call it after a write, which opens a transaction. If that does not commit, the action never runs. */
    void afterCommit(Runnable action) {
        onCommit.add(action);
    }

    @Override
    public Producer<byte[], byte[]> getProducer(Map<String, Object> config) {
        open = false;
        return new KafkaProducer<>(config, new ByteArraySerializer(), new ByteArraySerializer()) {
            @Override
            public void beginTransaction() {
                super.beginTransaction();
                onCommit.clear();
                open = true;
                begunNanos = System.nanoTime();
            }

            @Override
            public void commitTransaction() {
                open = false;
                super.commitTransaction();
                onCommit.forEach(Runnable::run);
                onCommit.clear();
            }

            @Override
            public void abortTransaction() {
                open = false;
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
}
