package io.deltafeed.soak;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.pollinterval.IterativePollInterval.iterative;

import io.deltafeed.broker.EmbeddedBroker;
import io.deltafeed.testkit.ConnectWorker;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/**
 * A Connect worker with 512 MiB of heap pairs one large update, and can be stopped while it sorts. Linux only. Its name keeps
 * it out of the ordinary build.
 */
@Timeout(value = 40, unit = TimeUnit.MINUTES)
class ConnectLargeUpdateRun {
    /** The default of the worker's {@code task.shutdown.graceful.timeout.ms}. */
    private static final Duration GRACE = Duration.ofSeconds(5);

    @TempDir
    Path folder;

    @Test
    void anUpdateOfTenMillionRows() throws IOException {
        BulkTable table = new BulkTable(
                folder.resolve("large"), BulkFile.ofUpdates(folder.resolve("updates.parquet"), Scale.of(10_000_000)));
        table.commitFile();

        try (EmbeddedBroker broker = EmbeddedBroker.start(folder.resolve("kafka"));
                Deployment deployment = new Deployment(folder, broker);
                ConnectWorker worker = ConnectWorker.cluster(Path.of(".."), folder, broker.bootstrapServers())
                        .jvmFlags("-Xmx512m", "-XX:+UseG1GC", "-XX:+ExitOnOutOfMemoryError")
                        .with("key.converter.schemas.enable", "false")
                        .with("value.converter.schemas.enable", "false")
                        // In the default batches of 16 KiB, the run would mostly wait for the broker's answers.
                        .with("producer.batch.size", "524288")
                        .start()) {
            table.addTo(deployment);
            deployment.save("");
            worker.put(
                    "large",
                    Map.of(
                            "location", folder.resolve("large").toString(),
                            "topic", deployment.rowsTopic("large"),
                            "keys", "id"));

            await(worker, () -> hasSpillFile(worker));
            Duration stopping = call(
                    worker,
                    "stop",
                    () -> !hasSpillFile(worker)
                            && worker.status("large").required("tasks").isEmpty());
            System.out.printf("A stop during the sort took %,d ms%n", stopping.toMillis());
            assertThat(offset(worker).path("version").asLong(0))
                    .as("the stop came before the update's first event")
                    .isZero();
            assertThat(worker.process().err()).doesNotContain("Graceful stop of task");
            assertThat(stopping).isLessThan(GRACE);

            Duration sending = call(worker, "resume", () -> {
                JsonNode offset = offset(worker);
                return offset.path("version").asLong(0) == 1
                        && offset.path("complete").asBoolean();
            });
            System.out.printf(
                    "An update of %,d rows took %d s, %s%n",
                    table.events(), sending.toSeconds(), worker.process().usage());

            Audit audit = BulkAudit.of(table, deployment);
            System.out.println("  " + audit);
            assertThat(audit).matches(Audit::isExact);
        }
    }

    /** Returns how long the action took to have its effect. */
    private static Duration call(ConnectWorker worker, String action, Callable<Boolean> effect) {
        long began = System.nanoTime();
        worker.require("PUT", "/connectors/large/" + action, null);
        await(worker, effect);
        return Duration.ofNanos(System.nanoTime() - began);
    }

    private static void await(ConnectWorker worker, Callable<Boolean> condition) {
        Deployment.await()
                .atMost(Duration.ofMinutes(30))
                // Each look costs the worker some requests, so a long wait looks seldom.
                .pollInterval(iterative(last -> last.plusMillis(20)))
                .failFast(() -> {
                    assertThat(worker.process().isAlive())
                            .as(worker.process()::toString)
                            .isTrue();
                    assertThat(worker.status("large").toString()).doesNotContain("FAILED");
                })
                .until(condition);
    }

    private static JsonNode offset(ConnectWorker worker) {
        return worker.require("GET", "/connectors/large/offsets", null).at("/offsets/0/offset");
    }

    /** A spill file has no name in its folder, so it shows only among the process's open files. */
    private static boolean hasSpillFile(ConnectWorker worker) throws IOException {
        try (Stream<Path> descriptors =
                Files.list(Path.of("/proc", String.valueOf(worker.process().pid()), "fd"))) {
            for (Path descriptor : descriptors.toList()) {
                try {
                    if (Files.readSymbolicLink(descriptor).toString().contains(".spill")) {
                        return true;
                    }
                } catch (NoSuchFileException closed) {
                    // The worker has closed it since the listing.
                }
            }
            return false;
        }
    }
}
