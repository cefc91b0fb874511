package io.deltafeed.publisher.rows;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.publisher.kafka.TopicInfo;
import io.deltafeed.publisher.status.Part;
import io.deltafeed.publisher.status.Tracker;
import io.deltafeed.publisher.table.Checkpoint;
import io.deltafeed.publisher.table.Cursor;
import io.deltafeed.publisher.table.Origin;
import io.deltafeed.publisher.table.PublishedTable;
import io.deltafeed.rows.EventBatch;
import io.deltafeed.runtime.Backoff;
import io.deltafeed.runtime.Lane;
import java.time.Duration;
import java.util.Arrays;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One table's rows, for as long as a task owns them. It keeps a reader going, and sends its batches in slices.
 *
 * <p>Each slice ends with a tick that holds the cursor. The tick brings the task back for the next slice, and its
 * arrival proves that the slice is committed. Status shows only what is proven, since {@code --once} ends by it.
 *
 * <pre>
 * when                                   then
 * the checkpoint is ahead, or is moved   a reader starts; a move also ends the one that was reading
 * the stored cursor cannot be read       the table has stopped, and no reader starts until its rows are moved
 * the reader has a batch                 a tick is sent, unless one is on its way
 * the reader has reached its goal        the table is healthy
 * the topic is due to heal               a reader starts at a snapshot
 * the reader has lost what it reads      with recover: snapshot, a reader starts at a snapshot
 * the reader has failed                  the table has stopped or is retrying; a reader starts after a back-off
 * </pre>
 */
final class RowFeed implements AutoCloseable {
    private static final Duration TICK_LOST_AFTER = Duration.ofSeconds(5);
    private static final Duration HEALTHY_AFTER = Duration.ofSeconds(1);

    private final PublishedTable table;
    private final RowSink.Context context;
    private final Takeover takeover;
    private final RowTransaction transaction;
    private final RecordSender sender;
    private final RowWarnings warnings;
    private final Tracker tracker;
    private final Lane lane;
    /** The cursor as the open transaction has it, which may not be committed yet. */
    private @Nullable Cursor cursor;

    private boolean cursorUnreadable;
    private @Nullable Checkpoint checkpoint;
    private @Nullable RowReader reader;
    /** The checkpoint of the last reader that has not failed. */
    private @Nullable Checkpoint assigned;

    private long readerActiveNanos;
    private int failures;
    private long retryNanos;
    private byte @Nullable [] awaitedTick;
    private long tickNanos;
    private boolean hasUncommittedSlice;

    /** The failure that the next reader, or the one at work, is to recover from with a snapshot. */
    private @Nullable DeltafeedException recoverFrom;

    RowFeed(PublishedTable table, RowSink.Context context, Takeover takeover, RowTransaction transaction) {
        this.table = table;
        this.context = context;
        this.takeover = takeover;
        this.transaction = transaction;
        this.sender = new RecordSender(table, transaction);
        this.warnings = new RowWarnings(table);
        this.lane = table.deltaLog().lane();
        this.tracker = context.board().track(table.name(), Part.ROWS, table.deltaLog());
        try {
            byte[] stored = transaction.stored(table.name());
            cursor = stored == null ? null : StoredCursors.parse(table.name(), stored);

            reportPosition();
        } catch (DeltafeedException e) {
            cursorUnreadable = true;
            tracker.failed(e);
        }
    }

    PublishedTable table() {
        return table;
    }

    /** Takes note of a checkpoint. It writes only after a move, so the store's own copy may be given at any time. */
    void follow(byte[] storedCheckpoint) {
        Checkpoint before = checkpoint;
        try {
            checkpoint = Checkpoint.fromJson(storedCheckpoint);
        } catch (DeltafeedException unreadable) {
            // The lines stop for this, and the rows show their stop. Here a move may have replaced that checkpoint
            // already.
            return;
        }
        if (cursorUnreadable) {
            // The first checkpoint seen here is the store's copy, which is as old as the unreadable cursor. So only a
            // later epoch is a move.
            cursor = cursor == null ? Cursor.lost(checkpoint.rows().epoch()) : cursor;
            if (!cursor.isMovedBy(checkpoint.rows())) {
                return;
            }
            // This stand-in is stored together with the moved checkpoint, so that the next owner also sees the move.
            transaction.store(table.name(), cursor.toJson());
            cursorUnreadable = false;
        }
        if (before == null || !before.rows().equals(checkpoint.rows())) {
            dismissReader();
            failures = 0;
            reportPosition();
        }
        tend();
    }

    /** Takes the awaited tick as proof that its slice is committed. Ticks of an earlier owner, and late ones, are ignored. */
    void tickArrived(byte[] tick) {
        if (!Arrays.equals(tick, awaitedTick)) {
            return;
        }
        setAwaitedTick(null);
        if (hasUncommittedSlice) {
            hasUncommittedSlice = false;
            tracker.committed(sender.takeCount());
            reportPosition();
            if (reader != null) {
                reader.committed();
            }
        }
    }

    /** Sends what the reader has, and stores the cursor after it. Only while a record is being processed. */
    void sendSlice() {
        RowReader open = tend();
        if (open == null || awaitedTick != null) {
            return;
        }
        long endNanos = lane.nanoTime() + context.slices().nextLength().toNanos();

        // Each table gets at least one batch, however short its slice.
        for (RowBatch batch = nextBatch(open); batch != null; batch = nextBatch(open)) {
            send(batch, open);
            hasUncommittedSlice = true;
            readerActiveNanos = lane.nanoTime();
            if (readerActiveNanos - endNanos >= 0) {
                break;
            }
        }
        if (hasUncommittedSlice) {
            transaction.store(table.name(), requireNonNull(cursor).toJson());
            tick();
        } else {
            tend();
        }
    }

    /** Looks after the reader while no record arrives. It sends no event, and moves no cursor. */
    void look() {
        RowReader open = tend();
        if (awaitedTick == null
                ? open != null && open.hasBatch()
                : lane.nanoTime() - tickNanos > TICK_LOST_AFTER.toNanos()) {
            tick();
        }
    }

    /** A bug has struck while the task worked on this table. The open transaction will not commit. */
    void crashed(DeltafeedException bug) {
        tracker.failed(bug);
        dismissReader();
    }

    /** The task is closing, and may be back soon. */
    void park() {
        if (reader != null) {
            context.parked().park(reader);
            reader = null;
        }
        close();
    }

    @Override
    public void close() {
        dismissReader();
        setAwaitedTick(null);
        context.board().forget(tracker);
    }

    private @Nullable RowBatch nextBatch(RowReader open) {
        long startNanos = lane.nanoTime();
        // A reader that has been silent for longer than the patience is at a long task, such as a sort.
        RowBatch batch = open.next(context.slices().patience(startNanos).minusNanos(startNanos - readerActiveNanos));
        context.slices().waited(lane.nanoTime() - startNanos);
        return batch;
    }

    private void send(RowBatch batch, RowReader from) {
        if (batch.isStep()) {
            if (recoverFrom != null) {
                tracker.recovered(recoverFrom, batch.to().nextVersion());
                recoverFrom = null;
            }
            cursor = batch.to();
            return;
        }
        EventBatch events = batch.events();
        TopicInfo topic = from.topic();
        int sent = 0;
        try {
            for (; events != null && sent < events.size(); sent++) {
                sender.send(
                        events.event(sent),
                        events.version(),
                        topic,
                        requireNonNull(batch.to().target()));
            }
            batch.deletions()
                    .forEach(deletion -> sender.send(deletion, batch.to().nextVersion(), topic));
            failures = 0;
            cursor = batch.to();
        } catch (DeltafeedException tooLarge) {
            cursor = events == null || sent == 0 ? cursor : batch.to().at(events.positionAfter(sent - 1));
            from.fail(tooLarge);
        }
    }

    private void tick() {
        byte[] tick = requireNonNullElse(transaction.stored(table.name()), new byte[0]);
        setAwaitedTick(tick);
        tickNanos = lane.nanoTime();
        transaction.tickAndCommit(table.name(), tick);
    }

    private void setAwaitedTick(byte @Nullable [] tick) {
        context.slices().addBusyTables((tick == null ? 0 : 1) - (awaitedTick == null ? 0 : 1));
        awaitedTick = tick;
    }

    /** Reports on the reader, notes how it has ended, starts one if that is due, and returns the one at work. */
    private @Nullable RowReader tend() {
        if (reader != null) {
            boolean isDone = reader.isDone();
            reader.latestVersion().ifPresent(tracker::latest);
            reader.oldestCommitMillis().ifPresent(tracker::oldestUnpublished);
            if (reader.isReading()) {
                tracker.gap(reader.gap());
            }
            if (isDone) {
                ended(reader.failure());
            } else if (failures == 0 && hasRunLong(reader)) {
                tracker.healthy();
            }
        }
        // A new reader begins at a committed cursor, so that it can tell later what has become of its own slices.
        if (reader == null
                && checkpoint != null
                && !cursorUnreadable
                && !hasUncommittedSlice
                && (assigned == null || assigned.completeVersion() < checkpoint.completeVersion())
                && (failures == 0 || lane.nanoTime() - retryNanos >= 0)) {
            RowReader parked = recoverFrom != null ? null : context.parked().claim(table, cursor, checkpoint);
            reader = parked != null
                    ? parked
                    : RowReader.start(table, cursor, checkpoint, takeover, warnings, recoverFrom);
            assigned = reader.checkpoint();
            readerActiveNanos = lane.nanoTime();
        }
        return reader;
    }

    /**
     * A cause that stopped an earlier owner usually strikes again at once. So a reader counts as healthy only once it
     * has sent events, or has worked for a while, as in a long sort.
     */
    private boolean hasRunLong(RowReader open) {
        return open.isReading()
                && (open.hasCommittedEvents() || lane.nanoTime() - readerActiveNanos > HEALTHY_AFTER.toNanos());
    }

    private void ended(@Nullable DeltafeedException failure) {
        requireNonNull(reader).close();
        reader = null;
        boolean hasTriedRecovery = recoverFrom != null;
        recoverFrom = null;
        if (failure == null) {
            failures = 0;
            assigned = cursor != null && cursor.awaitsHealing() ? null : assigned;
            tracker.healthy();
            return;
        }
        assigned = null;
        if (table.recoversFrom(failure) && !hasTriedRecovery) {
            recoverFrom = failure;
            return;
        }
        Duration attempt = Duration.ofNanos(lane.nanoTime() - readerActiveNanos);
        retryNanos =
                lane.nanoTime() + Backoff.after(failure, ++failures, attempt).toNanos();
        tracker.failed(failure);
    }

    private void reportPosition() {
        Origin origin = checkpoint == null ? null : checkpoint.rows();
        if (origin != null && (cursor == null || cursor.isMovedBy(origin))) {
            tracker.at(origin.start() - 1, origin.epoch());
        } else if (cursor != null && !hasUncommittedSlice) {
            tracker.at(cursor.publishedVersion(), cursor.epoch());
            // Only a reader knows the topic too, so only a reader can say that there is no gap.
            Optional.ofNullable(Gaps.of(table, cursor.coverage(), Optional.empty()))
                    .ifPresent(tracker::gap);
        }
    }

    private void dismissReader() {
        if (reader != null) {
            reader.close();
        }
        reader = null;
        assigned = null;
        recoverFrom = null;
    }
}
