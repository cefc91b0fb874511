package io.deltafeed.publisher.rows;

import static java.util.Objects.requireNonNull;

import io.deltafeed.publisher.status.Tracker;
import io.deltafeed.publisher.table.Checkpoint;
import io.deltafeed.publisher.table.Cursor;
import io.deltafeed.publisher.table.Origin;
import io.deltafeed.publisher.table.PublishedTable;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Tells the status how far one table's rows are. It tells only what a tick has proven, since {@code --once} ends by it. */
record RowReports(PublishedTable table, Tracker tracker, BatchSender sender, Ticker ticker) {
    /** Telling the progress costs a listing of the version's files, which a table that keeps up is spared. */
    private static final Duration PROGRESS_AFTER = Duration.ofMillis(300);

    void tellPosition(@Nullable Checkpoint checkpoint) {
        Cursor cursor = sender.cursor();
        Origin origin = checkpoint == null ? null : checkpoint.rows();
        if (origin != null && (cursor == null || cursor.isMovedBy(origin))) {
            tracker.at(origin.start() - 1, origin.epoch());
        } else if (cursor != null && !ticker.hasUncommittedSlice()) {
            tracker.at(cursor.publishedVersion(), cursor.epoch());
            // Only a reader knows the topic too, so only a reader can say that there is no gap.
            Optional.ofNullable(Gaps.of(table, cursor.coverage(), Optional.empty()))
                    .ifPresent(tracker::gap);
        }
    }

    /** Tells the lag, and whether the rows are whole. */
    void tellFindings(RowReader reader, Checkpoint checkpoint) {
        // The lines go on to later versions while a reader works through a backlog.
        reader.latestVersion().ifPresent(latest -> tracker.latest(Math.max(latest, checkpoint.completeVersion())));
        reader.oldestCommitMillis().ifPresent(tracker::oldestUnpublished);
        if (reader.isReading() && !ticker.hasUncommittedSlice()) {
            tracker.gap(Gaps.of(
                    table,
                    requireNonNull(sender.cursor()).coverage(),
                    Optional.of(reader.topics().rows())));
        }
    }

    /** @param reader null once it is done */
    void tellProgress(@Nullable RowReader reader, Duration sinceOpening) {
        tracker.within(reader != null && sinceOpening.compareTo(PROGRESS_AFTER) >= 0 ? reader.progress() : null);
    }
}
