package io.deltafeed.publisher;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.deltafeed.publisher.kafka.Cluster;
import io.deltafeed.publisher.lines.KafkaTransactionLog;
import io.deltafeed.publisher.lines.LineBatch;
import io.deltafeed.publisher.lines.LineRecord;
import io.deltafeed.publisher.lines.TransactionLog;
import io.deltafeed.publisher.status.State;
import io.deltafeed.publisher.table.Checkpoint;
import io.deltafeed.testkit.TestLog;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

@Execution(ExecutionMode.CONCURRENT)
class OwnershipTest {
    @TempDir
    Path folder;

    @AutoClose
    Rig rig;

    @BeforeEach
    void create() {
        rig = new Rig(folder);
    }

    @Test
    void publishersShareTheTablesAndHandThemOver() {
        rig.publisher.put("checkpointPartitions", 4);
        // So long that only leaving the group can explain a handover.
        rig.kafka.put("session.timeout.ms", "600000");
        List<String> tables = IntStream.range(0, 12).mapToObj(i -> "t" + i).toList();
        List<TestLog> logs = tables.stream()
                .map(table -> rig.create(table, "topic", rig.name + ".all"))
                .toList();

        Publisher first = rig.start();
        Publisher second = rig.start();
        Rig.await()
                .until(() -> first.statuses().size() + second.statuses().size() == 12
                        && !first.statuses().isEmpty()
                        && !second.statuses().isEmpty());
        logs.forEach(log -> log.append(1));
        assertThat(rig.once()).isEmpty();
        rig.stop(first);
        logs.forEach(log -> log.append(1));

        tables.forEach(table -> rig.awaitLines(table, rig.changes(table, 0)));
        assertThat(second.statuses()).hasSize(12);
    }

    @Test
    void anEarlierOwnerCannotWriteAndTheRightOneTakesItsPartitionBack() {
        TestLog log = rig.create("t");
        Publisher owner = rig.start();
        rig.awaitState(owner, "t", State.CURRENT);

        try (Cluster cluster = new Cluster(rig.config());
                TransactionLog zombie = new KafkaTransactionLog(cluster, cluster.ensureCheckpointTopic(), 0)) {
            Checkpoint stale = zombie.checkpoint("s.d.t");
            log.append(1);
            rig.awaitLines("t", rig.changes("t", 0));

            LineBatch late = new LineBatch(
                    "s.d.t",
                    zombie.topic(rig.topic("t")).orElseThrow(),
                    List.of(new LineRecord(stale.anchor(), 0, 1, true, false, new byte[1])),
                    stale,
                    null,
                    null);
            assertThatThrownBy(() -> zombie.commit(List.of(late))).hasMessageContaining("Fenced");
        }
        log.append(1);
        rig.awaitLines("t", rig.changes("t", 0));
    }

    @Test
    void aTransactionThatAKilledOwnerLeftOpenIsNeverSeen() throws Exception {
        TestLog log = rig.create("t");
        rig.once();
        Map<String, Object> settings = new HashMap<>(rig.kafka);
        settings.putAll(Map.of("transactional.id", rig.name + "-0", "transaction.timeout.ms", "600000"));

        try (var killed = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer())) {
            killed.initTransactions();
            killed.beginTransaction();
            killed.send(new ProducerRecord<>(rig.topic("t"), "s.d.t", "half a version"))
                    .get();
            killed.send(new ProducerRecord<>(rig.name + ".checkpoints", "s.d.t", "its checkpoint"))
                    .get();
            log.append(1);

            assertThat(rig.once()).isEmpty();
            assertThat(rig.lines("t")).isEqualTo(rig.changes("t", 0));
        }
    }

    @Test
    void anIdleOwnerNoticesAMove() {
        rig.create("t").append(1);
        rig.create("beside");
        rig.start();
        List<String> expected = new ArrayList<>(rig.changes("t", 0));
        rig.awaitLines("t", expected);

        assertThat(rig.move("t", "2")).contains("Repeated: version 2.");

        expected.addAll(rig.changes("t", 2));
        rig.awaitLines("t", expected);
        rig.awaitLines("beside", rig.changes("beside", 0));
    }
}
