package io.deltafeed.publisher.rows;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.publisher.Publisher;
import io.deltafeed.publisher.Rig;
import io.deltafeed.publisher.status.Problem;
import io.deltafeed.testkit.RandomTable;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** Kafka Streams waits in silence for a task whose cursors it cannot read to their end. */
@Tag("slow")
@Execution(ExecutionMode.CONCURRENT)
class StandstillTest {
    @Test
    void rowsWhoseTaskDoesNotComeUpSaySoAndStartAgain(@TempDir Path folder) throws Exception {
        try (RowsRig rows = new RowsRig(folder)) {
            RandomTable table = rows.create("t");
            assertThat(rows.rig.once()).isEmpty();
            Map<String, Object> settings = new HashMap<>(rows.rig.kafka);
            settings.putAll(
                    Map.of("transactional.id", rows.rig.name + "-stranger", "transaction.timeout.ms", "600000"));

            try (var stranger = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer())) {
                stranger.initTransactions();
                stranger.beginTransaction();
                stranger.send(new ProducerRecord<>(new RowTopics(rows.rig.name, 1).cursors(), "key", "value"))
                        .get();
                Publisher running = rows.rig.start();
                table.append(1);

                Rig.await()
                        .untilAsserted(
                                () -> assertThat(rows.storedRows().get("t").problem())
                                        .isNotNull()
                                        .extracting(Problem::message)
                                        .asString()
                                        .contains("look for an open transaction"));
                stranger.abortTransaction();

                rows.awaitAll(running, table, 0);
            }
        }
    }
}
