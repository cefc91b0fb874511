package io.deltafeed.soak;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.broker.EmbeddedBroker;
import io.deltafeed.testkit.DeltafeedProcess;
import io.deltafeed.testkit.RandomTable;
import java.nio.file.Path;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Many limited backlogs on a small heap stall neither a commit nor a backlog without a limit. It runs only when it is named. */
@Timeout(value = 15, unit = TimeUnit.MINUTES)
class LimitedLakeRun {
    private static final int LIMITED_TABLES = Integer.getInteger("limited.tables", 100);
    private static final long MAX_WAIT_MILLIS = 3000;

    @TempDir
    Path folder;

    @Test
    void aHundredLimitedBacklogs() throws Exception {
        BulkFile file = BulkFile.ofInserts(
                folder.resolve("inserts.parquet"),
                BulkFile.ID_AND_DAY,
                1_000_000,
                id -> List.of((long) id, "day " + id));
        List<BulkTable> limited = IntStream.range(0, LIMITED_TABLES)
                .mapToObj(i -> new BulkTable(folder.resolve("limited" + i), file))
                .toList();
        BulkTable free = new BulkTable(folder.resolve("free"), file);
        RandomTable small = new RandomTable(folder.resolve("small"), 1);
        try (EmbeddedBroker broker = EmbeddedBroker.start(folder.resolve("kafka"));
                Deployment deployment = new Deployment(folder, broker)) {
            limited.forEach(table -> table.addLimitedTo(deployment, 10));
            free.addTo(deployment);
            deployment.add("small", small.root(), LiveTable.KEYED_ROWS);
            deployment.save("");
            DeltafeedProcess publisher = deployment.publishWithHeap("256m");
            deployment.awaitVersions(Map.of("free", 0L, "small", small.append(1)), publisher);
            try (CommitTimer timer = new CommitTimer(small, "small", deployment, publisher)) {
                publish("warming up", free, deployment, timer);
                double alone = publish("alone", free, deployment, timer);

                limited.forEach(BulkTable::commitFile);
                limited.forEach(table -> Deployment.await().until(() -> hasEvents(table, deployment)));

                assertThat(publish("beside " + LIMITED_TABLES + " limited backlogs", free, deployment, timer))
                        .isLessThan(5 * alone);
            }
        }
    }

    /** Gives the seconds that one more file takes. */
    private static double publish(String when, BulkTable free, Deployment deployment, CommitTimer timer)
            throws InterruptedException {
        long began = System.nanoTime();
        free.commitFile();
        LongSummaryStatistics waits = timer.commitUntil(() -> free.isPublishedBy(deployment));
        double seconds = (System.nanoTime() - began) / 1e9;
        System.out.printf(
                "A million rows, %s: %.1f s. The small table's %s%n", when, seconds, CommitTimer.describe(waits));
        assertThat(waits.getMax()).as("the small table's slowest commit, in ms").isLessThanOrEqualTo(MAX_WAIT_MILLIS);
        return seconds;
    }

    private static boolean hasEvents(BulkTable table, Deployment deployment) {
        boolean[] found = {false};
        deployment.readIfPresent(deployment.rowsTopic(table.name()), record -> found[0] = true);
        return found[0];
    }
}
