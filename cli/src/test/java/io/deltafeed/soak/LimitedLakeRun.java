package io.deltafeed.soak;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.broker.EmbeddedBroker;
import io.deltafeed.testkit.DeltafeedProcess;
import io.deltafeed.testkit.RandomTable;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Many limited backlogs on a small heap keep their rates, and hold up no other table. It runs only when it is named. */
@Timeout(value = 15, unit = TimeUnit.MINUTES)
class LimitedLakeRun {
    private static final int LIMITED_TABLES = Integer.getInteger("limited.tables", 200);
    private static final int ROWS_PER_SECOND = 10;

    /** They take long enough for every limited table to load its pages again. */
    private static final int FILES = 15;

    private static final long MAX_WAIT_MILLIS = 2000;

    @TempDir
    Path folder;

    @Test
    void manyLimitedBacklogs() throws Exception {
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
            limited.forEach(table -> table.addLimitedTo(deployment, ROWS_PER_SECOND));
            free.addTo(deployment);
            deployment.add("small", small.root(), LiveTable.KEYED_ROWS);
            deployment.save("");
            DeltafeedProcess publisher = deployment.publishWithHeap("256m");
            deployment.awaitVersions(Map.of("free", 0L, "small", small.append(1)), publisher);
            try (CommitTimer timer = new CommitTimer(small, "small", deployment, publisher)) {
                publish("warming up", 2, free, deployment, timer);
                double alone = publish("alone", FILES, free, deployment, timer);

                limited.forEach(BulkTable::commitFile);
                limited.forEach(table -> Deployment.await().until(() -> hasEvents(table, deployment)));

                long fromMillis = System.currentTimeMillis();
                double beside =
                        publish("beside " + LIMITED_TABLES + " limited backlogs", FILES, free, deployment, timer);
                DoubleSummaryStatistics shares =
                        sharesOfLimit(limited, deployment, fromMillis, System.currentTimeMillis());
                System.out.printf(
                        "Their three seconds had %.2f to %.2f of the limit, and %.2f on average%n",
                        shares.getMin(), shares.getMax(), shares.getAverage());

                assertThat(beside).isLessThan(2 * alone);
                assertThat(shares.getMax()).isLessThanOrEqualTo(1.25);
                assertThat(shares.getAverage()).isGreaterThanOrEqualTo(0.75);
            }
        }
    }

    /** Gives the seconds that so many more files take. */
    private static double publish(String when, int files, BulkTable free, Deployment deployment, CommitTimer timer)
            throws InterruptedException {
        long began = System.nanoTime();
        for (int i = 0; i < files; i++) {
            free.commitFile();
        }
        LongSummaryStatistics waits = timer.commitUntil(() -> free.isPublishedBy(deployment));
        double seconds = (System.nanoTime() - began) / 1e9;
        System.out.printf(
                "%d million rows, %s: %.1f s. The small table's %s%n",
                files, when, seconds, CommitTimer.describe(waits));
        assertThat(waits.getMax()).as("the small table's slowest commit, in ms").isLessThanOrEqualTo(MAX_WAIT_MILLIS);
        return seconds;
    }

    /** What each table sent in each three seconds, as a share of what its limit allows. */
    private static DoubleSummaryStatistics sharesOfLimit(
            List<BulkTable> tables, Deployment deployment, long fromMillis, long toMillis) {
        DoubleSummaryStatistics shares = new DoubleSummaryStatistics();
        for (BulkTable table : tables) {
            List<Long> times = new ArrayList<>();
            deployment.read(deployment.rowsTopic(table.name()), record -> times.add(record.timestamp()));
            LongStream.iterate(fromMillis, start -> start + 3000 <= toMillis, start -> start + 100)
                    .map(start -> times.stream()
                            .filter(time -> time >= start && time < start + 3000)
                            .count())
                    .forEach(rows -> shares.accept(rows / (3.0 * ROWS_PER_SECOND)));
        }
        return shares;
    }

    private static boolean hasEvents(BulkTable table, Deployment deployment) {
        boolean[] found = {false};
        deployment.readIfPresent(deployment.rowsTopic(table.name()), record -> found[0] = true);
        return found[0];
    }
}
