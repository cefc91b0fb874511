package io.deltafeed.soak;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.broker.EmbeddedBroker;
import io.deltafeed.publisher.table.Checkpoint;
import io.deltafeed.testkit.DeltafeedProcess;
import io.deltafeed.testkit.TestLog;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * Takes a publisher with its default settings to its stated sizes, checks what it published, and prints what it took.
 * Linux only. Its name keeps it out of the ordinary build; docs/guarantees.md has its command.
 */
@Timeout(value = 15, unit = TimeUnit.MINUTES)
class ScaleRun {
    @TempDir
    Path folder;

    EmbeddedBroker broker;
    Deployment deployment;

    @BeforeEach
    void start() {
        // Kafka's own default, since it decides how long a dead owner's transaction is in the way.
        broker = EmbeddedBroker.start(
                folder.resolve("kafka"),
                Map.of("transaction.abort.timed.out.transaction.cleanup.interval.ms", "10000"));
        deployment = new Deployment(folder, broker);
    }

    @AfterEach
    void stop() {
        deployment.close();
        broker.close();
    }

    /** Until a commit to each table, made just after the signal, is published as lines and as rows. */
    @Test
    void takeover() throws Exception {
        List<LiveTable> tables = IntStream.range(0, 16)
                .mapToObj(i -> LiveTable.withRows(folder.resolve("t" + i), i))
                .toList();
        tables.forEach(table -> deployment.add(table.name(), table.location(), table.publish()));
        deployment.save("");
        List<DeltafeedProcess> publishers = new ArrayList<>(List.of(deployment.publish()));
        for (String signal : List.of("KILL", "STOP", "TERM", "KILL", "STOP", "TERM", "KILL", "STOP", "TERM")) {
            publishers.add(deployment.publish());
            publishers.get(1).awaitOutput("owns 4 of");
            deployment.awaitVersions(commitToEach(tables));
            // So that the victim is likely to leave a transaction open.
            commitToEach(tables);

            DeltafeedProcess victim = publishers.remove(0);
            report("Takeover after SIG" + signal, () -> {
                victim.signal(signal);
                deployment.awaitVersions(commitToEach(tables));
            });
            victim.close();
        }
        for (LiveTable table : tables) {
            assertThat(List.of(deployment.audit(table.name()), RowAudit.of(table.rows(), deployment, table.name())))
                    .allMatch(Audit::isExact);
        }
    }

    @Test
    void aThousandTables() throws Exception {
        List<TestLog> logs = addTables(1000);
        DeltafeedProcess publisher = deployment.publishWithHeap("512m");

        report("1,000 tables from launch, creating their topics", () -> appendAndAwait(logs));
        report("1,000 tables with one new commit each", () -> appendAndAwait(logs));
        System.out.println("  " + publisher.usage());
        assertExact(logs);
    }

    @Test
    void aCommitOfAMillionFilesResumesInItsMiddle() throws Exception {
        List<TestLog> logs = addTables(2);
        logs.get(0).append(1_000_000);
        DeltafeedProcess killed = deployment.publishWithHeap("256m");
        report(
                "The first 300,000 lines of a million, from launch",
                () -> Deployment.await().until(() -> position("t0"), lines -> lines > 300_000));
        report("Another table's commit meanwhile", () -> appendAndAwait(logs.subList(1, 2)));
        killed.kill();
        long position = position("t0");
        assertThat(position).isBetween(300_000L, 999_999L);

        DeltafeedProcess resumed = deployment.publishWithHeap("256m");
        report("The rest after kill -9 at line " + position + ", from launch", () -> appendAndAwait(logs));
        System.out.println("  " + resumed.usage());
        assertExact(logs);
    }

    private List<TestLog> addTables(int count) {
        List<TestLog> logs = IntStream.range(0, count)
                .mapToObj(i -> TestLog.create(folder.resolve("t" + i)))
                .toList();
        logs.forEach(log -> deployment.add(nameOf(log), log.root(), Map.of()));
        deployment.save("");
        return logs;
    }

    private void appendAndAwait(List<TestLog> logs) {
        logs.forEach(log -> log.append(10));
        Deployment.await()
                .until(
                        () -> deployment.admin().checkpoints(Optional.empty()),
                        checkpoints -> logs.stream()
                                .allMatch(log -> checkpoints
                                        .get("s.d." + nameOf(log))
                                        .filter(at -> at.completeVersion() == log.latestVersion())
                                        .isPresent()));
    }

    private static Map<String, Long> commitToEach(List<LiveTable> tables) {
        return tables.stream()
                .collect(Collectors.toMap(LiveTable::name, table -> table.rows().append(100)));
    }

    private long position(String table) {
        Checkpoint checkpoint = deployment.checkpoint(table);
        return checkpoint == null || checkpoint.position() == null ? 0 : checkpoint.position();
    }

    private void assertExact(List<TestLog> logs) throws Exception {
        Audit all = Audit.NONE;
        for (TestLog log : logs) {
            all = all.plus(deployment.audit(nameOf(log)));
        }
        System.out.println("  " + all);
        assertThat(all).matches(Audit::isExact);
    }

    private static String nameOf(TestLog log) {
        return log.root().getFileName().toString();
    }

    private static void report(String what, Runnable work) {
        long began = System.nanoTime();
        work.run();
        System.out.printf("%s: %.1f s%n", what, (System.nanoTime() - began) / 1e9);
    }
}
