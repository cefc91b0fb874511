package io.deltafeed.publisher.rows;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.broker.EmbeddedBroker;
import io.deltafeed.broker.Loopback;
import io.deltafeed.publisher.Publisher;
import io.deltafeed.publisher.Rig;
import io.deltafeed.testkit.RandomTable;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.kafka.clients.consumer.ConsumerInterceptor;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Kafka Streams revives a task whose commit has timed out, and may then restore only a part of its cursors. */
@Tag("slow")
class TimedOutCommitTest {
    private static final AtomicReference<EmbeddedBroker> TO_STOP = new AtomicReference<>();

    @Test
    void rowsGoOnFromTheirCursorsWhenTheBrokerIsBack(@TempDir Path folder) {
        try (EmbeddedBroker broker = EmbeddedBroker.start(folder.resolve("kafka"));
                RowsRig rows = new RowsRig(folder, new Rig(folder, broker.bootstrapServers()))) {
            rows.rig.kafka.putAll(Map.of(
                    "max.block.ms",
                    "2000",
                    "transaction.timeout.ms",
                    "12000",
                    "default.api.timeout.ms",
                    "3000",
                    "request.timeout.ms",
                    "2000",
                    "main.consumer.interceptor.classes",
                    StopsTheBroker.class.getName()));
            rows.rig.publisher.put("port", Loopback.freePort());
            RandomTable busy = rows.create("busy");
            RandomTable quiet = rows.create("quiet");
            Publisher running = rows.rig.start();
            rows.awaitAll(running, busy, 0);
            rows.awaitAll(running, quiet, 0);

            TO_STOP.set(broker);
            busy.append(1);
            // The revived task needs this long to give up its first attempt at restoring, and to take the wrong offset.
            Rig.await()
                    .during(Duration.ofSeconds(5))
                    .until(() -> RowsRig.status(running, "quiet").isEmpty());
            // Rows without a task are nobody else's, so this process still reports them.
            Rig.await().until(() -> rows.rig.metric("deltafeed_publisher_ready") == 0);
            assertThat(rows.rig.metric("deltafeed_publisher_retrying{part=\"rows\""))
                    .isEqualTo(2);
            broker.restart();
            busy.append(1);
            quiet.append(1);

            rows.awaitAll(running, busy, 0);
            rows.awaitAll(running, quiet, 0);
        }
    }

    /** Stops the broker between the arrival of a tick and the commit of its offset. */
    public static final class StopsTheBroker implements ConsumerInterceptor<byte[], byte[]> {
        @Override
        public ConsumerRecords<byte[], byte[]> onConsume(ConsumerRecords<byte[], byte[]> records) {
            if (records.partitions().stream()
                    .anyMatch(partition -> partition.topic().endsWith("-ticks"))) {
                Optional.ofNullable(TO_STOP.getAndSet(null)).ifPresent(EmbeddedBroker::stop);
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
}
