package io.deltafeed.connect;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.deltafeed.testkit.RandomTable;
import io.deltafeed.testkit.TestLog;
import io.deltafeed.testkit.TestParquet;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.apache.parquet.example.data.Group;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** How a task behaves in a worker that it shares. */
class GuestTest {
    @TempDir
    Path folder;

    /** Version 1 has that many rows in one file. */
    private Path tableOf(int rows) {
        TestLog log = TestLog.create(folder.resolve("t"));
        long size = TestParquet.write(
                log.root().resolve("rows.parquet"),
                "optional int64 id;",
                settings -> {},
                LongStream.range(0, rows)
                        .<Consumer<Group>>mapToObj(id -> row -> row.append("id", id))
                        .toList());
        log.commit(TestLog.add("rows.parquet", size));
        return log.root();
    }

    @Test
    void recordsThatKafkaHasNotAcknowledgedStayWithinTheBudget() {
        try (FakeWorker worker = FakeWorker.of(tableOf(30_000), "memory.megabytes=32")) {
            worker.acknowledges = false;
            worker.runUntil(() -> worker.events.size() > 5_000);
            for (int sent = -1; sent < worker.events.size(); worker.step(), worker.step(), worker.step()) {
                sent = worker.events.size();
            }

            assertThat(worker.events.size()).isLessThan((8 << 20) / 600);
        }
    }

    @Test
    void theFirstTaskOfAWorkerSetsTheBudgetOfAll() {
        Path table = tableOf(1);

        try (FakeWorker first = FakeWorker.of(table, "name=first", "memory.megabytes=40")
                        .restart();
                FakeWorker second = FakeWorker.of(table, "name=second", "memory.megabytes=50")
                        .restart()) {
            assertThat(second.metric(0, "MemoryBudgetBytes")).isEqualTo(40L << 20);
            first.close();
            assertThat(second.runTo(1).events).hasSize(1);
            assertThat(second.restart().metric(0, "MemoryBudgetBytes")).isEqualTo(50L << 20);
        }
    }

    @Test
    void theDiskIsNeededOnlyForAVersionThatSpills() throws IOException {
        Path absent = folder.resolve("absent");
        RandomTable small = new RandomTable(folder.resolve("small"), 1);
        small.append(50);

        try (FakeWorker worker =
                FakeWorker.of(small.root(), "keys=id", "spill.directory=" + absent, "memory.megabytes=32")) {
            assertThat(worker.runTo(small.rewriteAll()).events).hasSizeGreaterThan(50);

            worker.offsets.clear();
            assertThat(worker.set("location=" + tableOf(60_000), "policy.mask.id=hash", "policy.hashKey=for long keys")
                            .restart()
                            .runUntilFailure())
                    .contains("SPILL_FAILED", absent.toString(), "spill.directory");

            Files.createDirectory(absent);
            worker.restart().runTo(1);
        }
        assertThat(absent).isEmptyDirectory();
    }

    @Test
    void noThreadOrBeanOutlivesTheLastTask() throws Exception {
        FakeWorker worker =
                new FakeWorker("discover.location=" + tableOf(1).getParent(), "topic.prefix=p", "tasks.max=2");
        new DeltaSourceConnector().validate(worker.properties);
        worker.runTo("t", 1);
        assertThat(threads()).isNotEmpty();

        worker.close();

        assertThat(ManagementFactory.getPlatformMBeanServer().isRegistered(worker.bean(0)))
                .isFalse();
        await().atMost(Duration.ofSeconds(20))
                .untilAsserted(() -> assertThat(threads()).isEmpty());
    }

    private static List<String> threads() {
        return Thread.getAllStackTraces().keySet().stream()
                .map(Thread::getName)
                .filter(name -> name.startsWith("deltafeed-"))
                .toList();
    }
}
