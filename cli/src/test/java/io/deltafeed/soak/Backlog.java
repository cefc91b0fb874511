package io.deltafeed.soak;

import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;

/**
 * Keeps a table of inserts behind for as long as other tables sort, and watches its topic until it has caught up. A
 * backlog of a fixed size could be gone before the sorts had any chance to hold it up.
 */
final class Backlog implements Callable<Backlog.Progress> {
    private static final int COMMITS_AHEAD = 3;
    private static final long LOOK_INTERVAL_MILLIS = 100;

    private final BulkTable inserts;
    private final List<BulkTable> sorting;
    private final Deployment deployment;

    /** @param longestStandstillSeconds the longest time for which the topic's committed end did not move */
    record Progress(double seconds, double longestStandstillSeconds) {}

    Backlog(BulkTable inserts, List<BulkTable> sorting, Deployment deployment) {
        this.inserts = inserts;
        this.sorting = sorting;
        this.deployment = deployment;
    }

    @Override
    public Progress call() throws ExecutionException, InterruptedException {
        try (Admin admin = Admin.create(Map.<String, Object>copyOf(deployment.kafka))) {
            long end = committedEnd(admin, inserts);
            long began = System.nanoTime();
            long lastMoved = began;
            long longestStandstill = 0;
            topUp(end);
            // Offsets also count markers and aborted records, so they alone cannot say that the table has caught up.
            while (end < inserts.events() || !inserts.isPublishedBy(deployment)) {
                Thread.sleep(LOOK_INTERVAL_MILLIS);
                long newEnd = committedEnd(admin, inserts);
                long now = System.nanoTime();
                longestStandstill = Math.max(longestStandstill, now - lastMoved);
                if (newEnd > end) {
                    end = newEnd;
                    lastMoved = now;
                }
                if (isAnySorting(admin)) {
                    topUp(end);
                }
            }
            return new Progress((System.nanoTime() - began) / 1e9, longestStandstill / 1e9);
        }
    }

    private void topUp(long published) {
        while (inserts.events() - published
                <= (COMMITS_AHEAD - 1L) * inserts.file().rows()) {
            inserts.commitFile();
        }
    }

    /** A sort's first event comes when the sort is done. */
    private boolean isAnySorting(Admin admin) throws ExecutionException, InterruptedException {
        for (BulkTable table : sorting) {
            if (committedEnd(admin, table) == 0) {
                return true;
            }
        }
        return false;
    }

    private long committedEnd(Admin admin, BulkTable table) throws ExecutionException, InterruptedException {
        TopicPartition partition = new TopicPartition(deployment.rowsTopic(table.name()), 0);
        return admin.listOffsets(
                        Map.of(partition, OffsetSpec.latest()), new ListOffsetsOptions(IsolationLevel.READ_COMMITTED))
                .partitionResult(partition)
                .get()
                .offset();
    }
}
