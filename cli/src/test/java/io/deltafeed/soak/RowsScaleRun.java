package io.deltafeed.soak;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.broker.EmbeddedBroker;
import io.deltafeed.testkit.DeltafeedProcess;
import io.deltafeed.testkit.RandomTable;
import java.nio.file.Path;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * One huge version goes through a heap of 256 MiB while a small table keeps changing. Linux only. Its name keeps it out
 * of the ordinary build; docs/guarantees.md has its command.
 */
@Timeout(value = 20, unit = TimeUnit.MINUTES)
class RowsScaleRun {
    @TempDir
    Path folder;

    @Test
    void anUpdateOfTenMillionRows() throws Exception {
        publish(BulkFile.ofUpdates(folder.resolve("updates.parquet"), Scale.of(10_000_000)));
    }

    @Test
    void aDataFileOfAGigabyte() throws Exception {
        BulkFile file = BulkFile.ofInserts(
                folder.resolve("inserts.parquet"),
                BulkFile.ID_AND_DAY,
                Scale.of(1_000_000),
                id -> List.of((long) id, BulkFile.noise(new SplittableRandom(id), 1080)));
        assertThat(file.bytes()).isGreaterThan(Scale.of(1 << 30));

        publish(file);
    }

    private void publish(BulkFile file) throws InterruptedException {
        BulkTable huge = new BulkTable(folder.resolve("huge"), file);
        RandomTable small = new RandomTable(folder.resolve("small"), 1);
        try (EmbeddedBroker broker = EmbeddedBroker.start(folder.resolve("kafka"));
                Deployment deployment = new Deployment(folder, broker)) {
            huge.addTo(deployment);
            deployment.add("small", small.root(), LiveTable.KEYED_ROWS);
            deployment.save("");
            DeltafeedProcess publisher = deployment.publishWithHeap("256m");
            deployment.awaitVersions(Map.of("huge", 0L, "small", small.append(1)));

            try (CommitTimer timer = new CommitTimer(small, "small", deployment, publisher)) {
                long began = System.nanoTime();
                huge.commitFile();
                LongSummaryStatistics waits = timer.commitUntil(() -> huge.isPublishedBy(deployment));
                System.out.printf(
                        "%,d events from a file of %,d MB: %.0f s, %s%n  The small table's %s%n",
                        file.rows(),
                        file.bytes() / 1_000_000,
                        (System.nanoTime() - began) / 1e9,
                        publisher.usage(),
                        CommitTimer.describe(waits));
            }

            assertThat(List.of(BulkAudit.of(huge, deployment), RowAudit.of(small, deployment, "small")))
                    .allMatch(Audit::isExact);
        }
    }

    @Test
    void aSnapshotIntoATopicOfTenMillionKeys() throws Exception {
        RandomTable small = new RandomTable(folder.resolve("small"), 1);
        try (EmbeddedBroker broker = EmbeddedBroker.start(folder.resolve("kafka"));
                Deployment deployment = new Deployment(folder, broker)) {
            Convergences huge = new Convergences(folder, deployment, Scale.of(10_000_000));
            deployment.add("small", small.root(), LiveTable.KEYED_ROWS);
            deployment.save("");
            huge.prepare();
            long began = System.nanoTime();
            DeltafeedProcess publisher = deployment.publishWithHeap("256m");
            deployment.awaitVersions(Map.of("small", small.append(1)));
            try (CommitTimer timer = new CommitTimer(small, "small", deployment, publisher)) {
                LongSummaryStatistics waits = timer.commitUntil(() -> deployment.hasReached(huge.goal()));
                System.out.printf(
                        "A snapshot that deletes half of %,d keys: %.0f s, %s%n  The small table's %s%n",
                        Scale.of(10_000_000),
                        (System.nanoTime() - began) / 1e9,
                        publisher.usage(),
                        CommitTimer.describe(waits));
            }
            huge.audit();
        }
    }
}
