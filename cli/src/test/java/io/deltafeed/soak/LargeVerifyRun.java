package io.deltafeed.soak;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.broker.EmbeddedBroker;
import io.deltafeed.core.Json;
import io.deltafeed.testkit.DeltafeedProcess;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Ten million rows are verified on a small heap, in at most twice the time of their snapshot. Its name keeps it out of the ordinary build. */
@Timeout(value = 20, unit = TimeUnit.MINUTES)
class LargeVerifyRun {
    private static final int SHUFFLING_PRIME = 7_919;

    private static final List<BulkFile.Column> COLUMNS = Stream.of(
                    "id", "customer", "item", "cents", "quantity", "status", "note", "created")
            .map(name -> new BulkFile.Column(
                    name, Set.of("customer", "item", "status", "note").contains(name)))
            .toList();

    private record Measured(String out, double seconds, double processorSeconds) {}

    @TempDir
    Path folder;

    @Test
    void tenMillionRows() throws Exception {
        int rows = Scale.of(10_000_000);
        // Ids in order would make the sort far easier than that of a real table.
        BulkTable table = new BulkTable(
                folder.resolve("large"),
                BulkFile.ofInserts(
                        folder.resolve("rows.parquet"),
                        COLUMNS,
                        rows,
                        id -> List.of(
                                (long) id * SHUFFLING_PRIME % rows,
                                "customer " + id % 50_000,
                                "item " + id % 900,
                                id % 100_000L,
                                id % 7L,
                                id % 3 == 0 ? "shipped" : "new",
                                "note of order " + id,
                                1_700_000_000_000L + id)));
        table.commitFile();
        Path temporary = Files.createDirectory(folder.resolve("temporary"));

        try (EmbeddedBroker broker = EmbeddedBroker.start(folder.resolve("kafka"));
                Deployment deployment = new Deployment(folder, broker)) {
            deployment.add(
                    table.name(),
                    folder.resolve("large"),
                    Map.of("from", "snapshot", "rows", Map.of("keys", List.of("id"))));
            deployment.save("");
            Measured snapshot = run(temporary, "publish", "--once");
            Measured verify = run(temporary, "verify", table.name(), "--json");

            System.out.printf(
                    "%,d rows on 256 MiB: the snapshot took %.0f s (%.0f s of processor time), and verify %.0f s (%.0f s)%n",
                    rows, snapshot.seconds(), snapshot.processorSeconds(), verify.seconds(), verify.processorSeconds());
            assertThat(Json.MAPPER.readTree(verify.out()).get("rows").asLong()).isEqualTo(rows);
            assertThat(temporary).isEmptyDirectory();
            assertThat(verify.seconds()).isLessThanOrEqualTo(2 * snapshot.seconds());
        }
    }

    private Measured run(Path temporary, String... command) {
        long began = System.nanoTime();
        try (DeltafeedProcess process = DeltafeedProcess.in(folder)
                .jvmFlags(
                        "-Xmx256m", "-XX:+UseSerialGC", "-XX:+ExitOnOutOfMemoryError", "-Djava.io.tmpdir=" + temporary)
                .start(command)) {
            ProcessHandle handle = ProcessHandle.of(process.pid()).orElseThrow();
            Duration[] used = {Duration.ZERO};
            Deployment.await().atMost(Duration.ofMinutes(9)).until(() -> {
                used[0] = handle.info().totalCpuDuration().orElse(used[0]);
                return !process.isAlive();
            });
            assertThat(process.awaitExit().status()).as(process::toString).isZero();
            return new Measured(process.out(), (System.nanoTime() - began) / 1e9, used[0].toMillis() / 1e3);
        }
    }
}
