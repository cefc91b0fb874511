package io.deltafeed.soak;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.consumer.ConsumerInterceptor;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerInterceptor;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;

/**
 * Runs inside a publisher, and sends it SIGSTOP as a tick arrives in the middle of one table's backlog. The transaction that sent the
 * tick has ended by then and no other is open, which a signal from outside would hit only by luck.
 */
public final class TickFreezer implements ConsumerInterceptor<byte[], byte[]>, ProducerInterceptor<byte[], byte[]> {
    static final Map<String, String> KAFKA_SETTINGS = Map.of(
            "main.consumer.interceptor.classes", TickFreezer.class.getName(),
            "producer.interceptor.classes", TickFreezer.class.getName());

    /** The variable that names the table. Without it, this does nothing. */
    static final String TABLE = "SOAK_FREEZE_AT_TICK_OF";

    static final String FROZEN = "Frozen between two transactions";
    static final String STALE_WRITE = "Writing events after waking";

    private enum Stage {
        WAITING,
        WRITING,
        WOKEN,
        DONE
    }

    private static volatile Stage stage = Stage.WAITING;

    private final String table = System.getenv(TABLE);

    @Override
    public ConsumerRecords<byte[], byte[]> onConsume(ConsumerRecords<byte[], byte[]> records) {
        for (var record : records) {
            if (stage == Stage.WRITING
                    && record.topic().endsWith("-ticks")
                    && new String(record.key(), UTF_8).equals(table)) {
                System.err.println(FROZEN);
                freeze();
                stage = Stage.WOKEN;
            }
        }
        return records;
    }

    @Override
    public ProducerRecord<byte[], byte[]> onSend(ProducerRecord<byte[], byte[]> record) {
        if (table != null && stage != Stage.DONE && record.topic().endsWith(table + ".rows")) {
            if (stage == Stage.WOKEN) {
                System.err.println(STALE_WRITE);
                stage = Stage.DONE;
            } else {
                stage = Stage.WRITING;
                // However fast the machine, the backlog then outlasts a transaction.
                LockSupport.parkNanos(50_000);
            }
        }
        return record;
    }

    @Override
    public void onCommit(Map<TopicPartition, OffsetAndMetadata> offsets) {}

    @Override
    public void configure(Map<String, ?> settings) {}

    @Override
    public void close() {}

    private static void freeze() {
        try {
            new ProcessBuilder("sh", "-c", "kill -s STOP $PPID")
                    .start()
                    .onExit()
                    .join();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
