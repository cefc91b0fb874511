package io.deltafeed.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.broker.EmbeddedBroker;
import io.deltafeed.publisher.status.FeedStatus;
import io.deltafeed.publisher.status.Part;
import io.deltafeed.soak.Audit;
import io.deltafeed.soak.Deployment;
import io.deltafeed.soak.RowAudit;
import io.deltafeed.testkit.Corpus;
import io.deltafeed.testkit.DeltafeedProcess;
import io.deltafeed.testkit.DeltafeedProcess.Launcher;
import io.deltafeed.testkit.DeltafeedProcess.Result;
import io.deltafeed.testkit.RandomTable;
import io.deltafeed.testkit.TestLog;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Processes whose {@code java.io.tmpdir} lies below a regular file, where not even root can write. */
@Tag("slow")
class ReadOnlyTempFolderTest {
    /** With the heap below, a version of this many rows does not fit into the memory of a sort. */
    private static final int ROWS_THAT_SPILL = 60_000;

    @TempDir
    Path folder;

    @Test
    void onlyAVersionThatSpillsStopsAndItGoesOnOnceTheFolderIsMended() throws Exception {
        Path obstacle = Files.createFile(folder.resolve("obstacle"));
        Path temporary = obstacle.resolve("tmp");
        Path neverMended = Files.createFile(folder.resolve("another")).resolve("tmp");
        // Its files take turns among the codecs.
        RandomTable codecs = new RandomTable(folder.resolve("codecs"), 1);
        for (int version = 0; version < 30; version++) {
            codecs.change(20);
        }
        RandomTable large = new RandomTable(folder.resolve("large"), 2);
        large.append(1);
        Path spilling = new TestLog(large.root()).file(large.append(ROWS_THAT_SPILL));
        // Only a version with both sides is sorted.
        String added = Files.readAllLines(new TestLog(large.root()).file(1)).get(1);
        Files.writeString(spilling, added.replace("{\"add\"", "{\"remove\"") + "\n", StandardOpenOption.APPEND);

        try (EmbeddedBroker broker = EmbeddedBroker.start(folder.resolve("kafka"));
                Deployment deployment = new Deployment(folder, broker)) {
            Map<String, ?> keyed = Map.of("rows", Map.of("keys", List.of("id")));
            deployment.add("codecs", codecs.root(), keyed);
            deployment.add("large", large.root(), keyed);
            // Spark's log checkpoints are compressed with Snappy.
            deployment.add("cleaned", Corpus.unpack("cleaned-log", folder), Map.of("rows", Map.of()));
            deployment.kafka.putAll(Map.of(
                    "compression.type", "zstd", "transaction.timeout.ms", "20000", "heartbeat.interval.ms", "200"));
            deployment.save("");

            try (DeltafeedProcess publisher = withTempFolder(temporary).start("publish")) {
                assertThat(publisher.awaitOutput("^.* stopped .*$").group())
                        .contains("s.d.large (rows) stopped after version 1", temporary.toString());
                awaitRows(deployment, "codecs", codecs.latestVersion());
                awaitRows(deployment, "cleaned", 9);
                Deployment.await()
                        .untilAsserted(
                                () -> assertThat(deployment.admin().overview().tables())
                                        .filteredOn(status -> status.problem() != null)
                                        .map(status -> status.problem().code())
                                        .containsExactly("SPILL_FAILED"));

                Files.delete(obstacle);
                Files.createDirectories(temporary);

                // The check starts a query service too, and reads a file through it.
                try (DeltafeedProcess checking = withTempFolder(neverMended).start("check", "--all")) {
                    assertThat(withTempFolder(neverMended)
                                    .run("tail", "cleaned", "--rows")
                                    .out())
                            .contains("row  ");
                    Result check = checking.awaitExit();
                    assertThat(check.status()).as(check.toString()).isZero();
                    assertThat(check.out())
                            .contains("s.d.cleaned: a signed URL reads a data file")
                            .containsPattern("warn  temporary folder: .*" + Pattern.quote(neverMended.toString()));
                }
                awaitRows(deployment, "large", 2);
                assertThat(publisher.terminate().err()).doesNotContain("\tat ", "Unexpected");
            }
            assertThat(RowAudit.of(codecs, deployment, "codecs")).matches(Audit::isExact);
        }
    }

    private Launcher withTempFolder(Path temporary) {
        return DeltafeedProcess.in(folder)
                .jvmFlags("-Xmx96m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-Djava.io.tmpdir=" + temporary);
    }

    private static void awaitRows(Deployment deployment, String table, long version) {
        FeedStatus.Id rows = new FeedStatus.Id("s.d." + table, Part.ROWS);
        Deployment.await()
                .untilAsserted(() -> assertThat(deployment.admin().overview().tables())
                        .filteredOn(status -> status.id().equals(rows))
                        .map(FeedStatus::version)
                        .containsExactly(version));
    }
}
