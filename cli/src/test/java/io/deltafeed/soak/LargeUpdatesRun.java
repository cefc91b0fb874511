package io.deltafeed.soak;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.SoftAssertions.assertSoftly;

import io.deltafeed.broker.EmbeddedBroker;
import io.deltafeed.testkit.DeltafeedProcess;
import io.deltafeed.testkit.RandomTable;
import java.nio.file.Path;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * Two large updates are paired at once, and hold up neither a small table's commits nor another table's backlog. Linux
 * only. Its name keeps it out of the ordinary build.
 */
@Timeout(value = 15, unit = TimeUnit.MINUTES)
class LargeUpdatesRun {
    private static final long MAX_WAIT_MILLIS = 3000;
    private static final double STANDSTILL_LIMIT_SECONDS = 10;

    private final ExecutorService watcher = Executors.newSingleThreadExecutor();

    @TempDir
    Path folder;

    @AfterEach
    void stopWatching() {
        watcher.shutdownNow();
    }

    @Test
    void twoUpdatesOfFourMillionRows() throws Exception {
        BulkFile update = BulkFile.ofUpdates(folder.resolve("updates.parquet"), Scale.of(4_000_000));
        List<BulkTable> updated =
                List.of(new BulkTable(folder.resolve("left"), update), new BulkTable(folder.resolve("right"), update));
        BulkTable inserts = new BulkTable(
                folder.resolve("inserts"),
                BulkFile.ofInserts(
                        folder.resolve("inserts.parquet"),
                        BulkFile.ID_AND_DAY,
                        Scale.of(500_000),
                        id -> List.of((long) id, "day " + id)));
        RandomTable small = new RandomTable(folder.resolve("small"), 1);

        try (EmbeddedBroker broker = EmbeddedBroker.start(folder.resolve("kafka"));
                Deployment deployment = new Deployment(folder, broker)) {
            updated.forEach(table -> table.addTo(deployment));
            inserts.addTo(deployment);
            deployment.add("small", small.root(), LiveTable.KEYED_ROWS);
            deployment.save("");
            DeltafeedProcess publisher = deployment.publishWithLauncherFlags();
            deployment.awaitVersions(
                    Map.of("left", 0L, "right", 0L, "inserts", 0L, "small", small.append(1)), publisher);

            LongSummaryStatistics waits;
            Future<Backlog.Progress> backlog;
            try (CommitTimer timer = new CommitTimer(small, "small", deployment, publisher)) {
                long began = System.nanoTime();
                updated.forEach(BulkTable::commitFile);
                backlog = watcher.submit(new Backlog(inserts, updated, deployment));
                waits = timer.commitUntil(
                        () -> backlog.isDone() && updated.stream().allMatch(table -> table.isPublishedBy(deployment)));
                System.out.printf(
                        "Two updates of %,d rows, and a backlog: %.0f s, %s%n  The small table's %s%n",
                        update.rows(),
                        (System.nanoTime() - began) / 1e9,
                        publisher.usage(),
                        CommitTimer.describe(waits));
            }
            Backlog.Progress progress = backlog.get();
            System.out.printf(
                    "  The backlog of %,d inserts took %.0f s, and stood still for %.1f s at most%n",
                    inserts.events(), progress.seconds(), progress.longestStandstillSeconds());

            Audit all = updated.stream()
                    .map(table -> BulkAudit.of(table, deployment))
                    .reduce(BulkAudit.of(inserts, deployment), Audit::plus)
                    .plus(RowAudit.of(small, deployment, "small"));
            System.out.println("  " + all);
            assertThat(all).matches(Audit::isExact);
            assertSoftly(softly -> {
                softly.assertThat(waits.getMax())
                        .as("the small table's slowest commit, in ms")
                        .isLessThanOrEqualTo(MAX_WAIT_MILLIS);
                softly.assertThat(progress.longestStandstillSeconds())
                        .as("the backlog's longest standstill, in s")
                        .isLessThan(STANDSTILL_LIMIT_SECONDS);
            });
        }
    }
}
