package io.deltafeed.soak;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.broker.EmbeddedBroker;
import io.deltafeed.testkit.DeltafeedProcess;
import io.deltafeed.testkit.S3Server;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * A bucket with ten tables hangs, and the publisher restarts. A local table's rows must not wait for that bucket. Its
 * name keeps it out of the ordinary build.
 */
@Timeout(value = 10, unit = TimeUnit.MINUTES)
class HungBucketRun {
    private static final int TABLES_IN_BUCKET = 10;
    private static final long MAX_WAIT_MILLIS = 3000;
    /** Long enough for calls to the bucket to time out and be tried again. */
    private static final int WATCHED_SECONDS = 60;

    @TempDir
    Path folder;

    @Test
    void aLocalTableGoesOnAfterARestart() throws Exception {
        try (S3Server s3 = S3Server.start();
                EmbeddedBroker broker = EmbeddedBroker.start(folder.resolve("kafka"));
                Deployment deployment = new Deployment(folder, broker)) {
            LiveTable local = LiveTable.withRows(folder.resolve("local"), 0);
            List<LiveTable> tables = new ArrayList<>(List.of(local));
            for (int i = 1; i <= TABLES_IN_BUCKET; i++) {
                tables.add(LiveTable.withRows(folder.resolve("remote" + i), i).movedTo(s3));
            }
            tables.forEach(table -> deployment.add(table.name(), table.location(), table.publish()));
            deployment.save(s3.storageYaml());
            DeltafeedProcess first = deployment.publishWithLauncherFlags();
            deployment.awaitVersions(commitToEach(tables), first);

            s3.stop();
            DeltafeedProcess restarted;
            LongSummaryStatistics waits;
            try (SilentServer bucket = new SilentServer(s3.endpoint().getPort())) {
                first.terminate();
                int connectionsBefore = bucket.connections();
                restarted = deployment.publishWithLauncherFlags();
                waits = timeCommits(local, deployment, restarted);
                int hungCalls = bucket.connections() - connectionsBefore;
                System.out.printf("  %d calls to the bucket hung%n", hungCalls);
                assertThat(hungCalls).isPositive();
            }

            s3.resume();
            long resumed = System.nanoTime();
            deployment.awaitVersions(commitToEach(tables), restarted);
            Audit all = tables.stream()
                    .map(table -> RowAudit.of(table.rows(), deployment, table.name()))
                    .reduce(Audit.NONE, Audit::plus);
            System.out.printf(
                    "  All tables were published and audited %.0f s after the bucket came back%n  %s%n",
                    (System.nanoTime() - resumed) / 1e9, all);
            assertThat(all).matches(Audit::isExact);
            assertThat(waits.getMax()).as("the slowest commit, in ms").isLessThanOrEqualTo(MAX_WAIT_MILLIS);
        }
    }

    /** The first commit waits for the process to start, so it is printed and not counted. */
    private static LongSummaryStatistics timeCommits(LiveTable local, Deployment deployment, DeltafeedProcess launched)
            throws InterruptedException {
        long launchNanos = System.nanoTime();
        try (CommitTimer timer = new CommitTimer(local.rows(), local.name(), deployment, launched)) {
            timer.commitOnce();
            System.out.printf(
                    "Beside a hung bucket, the local table's first rows came %.1f s after the restart%n",
                    (System.nanoTime() - launchNanos) / 1e9);
            long end = System.nanoTime() + TimeUnit.SECONDS.toNanos(Scale.of(WATCHED_SECONDS));
            LongSummaryStatistics waits = timer.commitUntil(() -> System.nanoTime() > end);
            System.out.println("  Its next " + CommitTimer.describe(waits));
            return waits;
        }
    }

    private static Map<String, Long> commitToEach(List<LiveTable> tables) {
        return tables.stream()
                .collect(toMap(LiveTable::name, table -> table.writer().getAsLong()));
    }
}
