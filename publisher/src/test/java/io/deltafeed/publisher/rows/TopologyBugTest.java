package io.deltafeed.publisher.rows;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.publisher.CatchUp;
import io.deltafeed.publisher.Publisher;
import io.deltafeed.publisher.Rig;
import io.deltafeed.publisher.status.FeedStatus;
import io.deltafeed.publisher.status.Part;
import io.deltafeed.publisher.status.State;
import io.deltafeed.testkit.RandomTable;
import java.nio.file.Path;
import java.util.Map;
import org.apache.kafka.clients.producer.ProducerInterceptor;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TopologyBugTest {
    @Test
    void aBugIsNotCalledAnOutageAndARestartGoesOnExactly(@TempDir Path folder) {
        try (RowsRig rows = new RowsRig(folder)) {
            RandomTable table = rows.create("t");
            // The topology that crashes does not leave its group.
            rows.rig.kafka.put("session.timeout.ms", "2000");
            rows.rig.kafka.put("producer.interceptor.classes", Bug.class.getName());

            try (Publisher running = Publisher.start(rows.rig.config())) {
                CatchUp catchUp = running.catchUp();
                // The table's own stop may show a moment before the topology's failure does.
                Rig.await()
                        .pollInSameThread()
                        .untilAsserted(() -> assertThatThrownBy(catchUp::poll)
                                .isInstanceOfSatisfying(
                                        DeltafeedException.class,
                                        e -> assertThat(e.code()).isEqualTo(ErrorCode.UNEXPECTED))
                                .hasMessageContaining("AssertionError")
                                .hasMessageNotContaining("\"id\""));
            }
            assertThat(rows.storedStatuses())
                    .filteredOn(status -> status.state() == State.STOPPED)
                    .singleElement()
                    .extracting(FeedStatus::part, status -> status.problem().code())
                    .containsExactly(Part.ROWS, "UNEXPECTED");

            rows.rig.kafka.remove("producer.interceptor.classes");
            assertThat(rows.rig.once()).isEmpty();
            assertThat(rows.changes("t")).isEqualTo(RowsRig.changesOf(table, 0));
        }
    }

    @Test
    void aPropertyThatKafkaStreamsRefusesIsNotCalledAnOutage(@TempDir Path folder) {
        try (RowsRig rows = new RowsRig(folder)) {
            rows.create("t");
            rows.rig.kafka.put("poll.ms", "soon");

            assertThatThrownBy(rows.rig::once)
                    .isInstanceOfSatisfying(
                            DeltafeedException.class,
                            e -> assertThat(e.code()).isEqualTo(ErrorCode.INVALID_CONFIGURATION))
                    .hasMessageContaining("poll.ms");
        }
    }

    /** Fails inside the processor, as it forwards an event. The producer would swallow an exception. */
    public static final class Bug implements ProducerInterceptor<byte[], byte[]> {
        @Override
        public ProducerRecord<byte[], byte[]> onSend(ProducerRecord<byte[], byte[]> record) {
            if (record.topic().endsWith(".t.rows")) {
                throw new AssertionError(new String(record.key(), UTF_8));
            }
            return record;
        }

        @Override
        public void configure(Map<String, ?> settings) {}

        @Override
        public void close() {}
    }
}
