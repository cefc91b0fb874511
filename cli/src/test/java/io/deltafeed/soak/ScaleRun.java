package io.deltafeed.soak;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.broker.EmbeddedBroker;
import io.deltafeed.publisher.checkpoint.Checkpoint;
import io.deltafeed.testkit.DeltafeedProcess;
import io.deltafeed.testkit.TestLog;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * Takes a publisher with its default settings to its stated sizes, checks what it published, and prints what it took.
 * Linux only. Its name keeps it out of the ordinary build; docs/kafka.md has its command.
 */
@Timeout(value = 15, unit = TimeUnit.MINUTES)
class ScaleRun {
    @TempDir
    Path folder;

    EmbeddedBroker broker;
    Deployment deployment;

    @BeforeEach
    void start() {
        broker = EmbeddedBroker.start(folder.resolve("kafka"));
        deployment = new Deployment(folder, broker);
    }

    @AfterEach
    void stop() {
        deployment.close();
        broker.close();
    }

    @Test
    void takeover() throws Exception {
        List<TestLog> logs = addTables(16);
        List<DeltafeedProcess> publishers = new ArrayList<>(List.of(deployment.publish()));
        for (String signal : List.of("KILL", "STOP", "TERM", "KILL", "STOP", "TERM", "KILL", "STOP", "TERM")) {
            publishers.add(deployment.publish());
            publishers.get(1).awaitOutput("owns 4 of");
            appendAndAwait(logs);

            DeltafeedProcess victim = publishers.remove(0);
            victim.signal(signal);
            report("Takeover after SIG" + signal, () -> appendAndAwait(logs));
            victim.close();
        }
        assertExact(logs);
    }

    @Test
    void aThousandTables() throws Exception {
        List<TestLog> logs = addTables(1000);
        DeltafeedProcess publisher = deployment.publishWithHeap("512m");

        report("1,000 tables from launch, creating their topics", () -> appendAndAwait(logs));
        report("1,000 tables with one new commit each", () -> appendAndAwait(logs));
        System.out.println("  " + usage(publisher));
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
        System.out.println("  " + usage(resumed));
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

    private Object appendAndAwait(List<TestLog> logs) {
        logs.forEach(log -> log.append(10));
        return Deployment.await()
                .until(
                        () -> deployment.admin().checkpoints(Optional.empty()),
                        checkpoints -> logs.stream()
                                .allMatch(log -> checkpoints
                                        .get("s.d." + nameOf(log))
                                        .filter(at -> at.completeVersion() == log.latestVersion())
                                        .isPresent()));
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

    private static void report(String what, Callable<?> work) throws Exception {
        long began = System.nanoTime();
        work.call();
        System.out.printf("%s: %.1f s%n", what, (System.nanoTime() - began) / 1e9);
    }

    private static List<String> usage(DeltafeedProcess process) throws IOException {
        try (Stream<String> lines = Files.lines(Path.of("/proc", String.valueOf(process.pid()), "status"))) {
            return lines.filter(line -> line.matches("(VmHWM|Threads):.*"))
                    .map(line -> line.replaceAll("\\s+", " "))
                    .toList();
        }
    }
}
