package io.deltafeed.publisher.rows;

import static io.deltafeed.publisher.Rig.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.publisher.Publisher;
import io.deltafeed.publisher.Rig;
import io.deltafeed.testkit.RandomTable;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.consumer.ConsumerInterceptor;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerInterceptor;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FrozenOwnerTest {
    private static final CompletableFuture<Void> FROZEN = new CompletableFuture<>();
    private static final CompletableFuture<Void> WOKEN = new CompletableFuture<>();

    private static final AtomicInteger EVENTS = new AtomicInteger();
    private static final AtomicInteger STALE_EVENTS = new AtomicInteger();

    /** Holds the topology's thread as a tick arrives: the transaction that sent it has ended, and no other is open. */
    public static final class Freezer
            implements ConsumerInterceptor<byte[], byte[]>, ProducerInterceptor<byte[], byte[]> {
        @Override
        public ProducerRecord<byte[], byte[]> onSend(ProducerRecord<byte[], byte[]> record) {
            if (record.topic().endsWith(".rows")) {
                (WOKEN.isDone() ? STALE_EVENTS : EVENTS).incrementAndGet();
                // However fast the machine, the backlog then outlasts a transaction.
                LockSupport.parkNanos(50_000);
            }
            return record;
        }

        @Override
        public ConsumerRecords<byte[], byte[]> onConsume(ConsumerRecords<byte[], byte[]> records) {
            if (EVENTS.get() > 0
                    && records.partitions().stream()
                            .anyMatch(partition -> partition.topic().endsWith("-ticks"))) {
                FROZEN.complete(null);
                WOKEN.join();
            }
            return records;
        }

        @Override
        public void onCommit(Map<TopicPartition, OffsetAndMetadata> offsets) {}

        @Override
        public void configure(Map<String, ?> settings) {}

        @Override
        public void close() {}
    }

    @Test
    void anOwnerThatWakesWithABacklogInHandAfterItWasReplacedRepeatsNothing(@TempDir Path folder) {
        try (RowsRig rows = new RowsRig(folder)) {
            Rig rig = rows.rig;
            RandomTable table = rows.create("t");
            table.append(30_000);
            rig.publish("t");
            assertThat(rig.once()).isEmpty();
            rows.configure("t");

            rig.kafka.put("main.consumer.interceptor.classes", Freezer.class.getName());
            rig.kafka.put("producer.interceptor.classes", Freezer.class.getName());
            rig.kafka.put("main.consumer.max.poll.interval.ms", "3000");
            Publisher frozen = rig.start();
            await().until(FROZEN::isDone);
            rig.kafka.keySet().removeIf(key -> key.startsWith("main.consumer.") || key.startsWith("producer."));
            Publisher successor = rig.start();
            rows.awaitAll(successor, table, 0);

            WOKEN.complete(null);
            // It does write its stale events. Only its commit can be refused.
            await().until(() -> STALE_EVENTS.get() > 0);
            rig.stop(successor);
            table.append(1);

            rows.awaitAll(frozen, table, 0);

        } finally {
            WOKEN.complete(null);
        }
    }
}
