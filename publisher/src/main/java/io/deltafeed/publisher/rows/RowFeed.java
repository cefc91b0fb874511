package io.deltafeed.publisher.rows;

import static java.util.Objects.requireNonNull;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.publisher.status.Part;
import io.deltafeed.publisher.status.Tracker;
import io.deltafeed.publisher.table.Checkpoint;
import io.deltafeed.publisher.table.Cursor;
import io.deltafeed.publisher.table.PublishedTable;
import io.deltafeed.runtime.Backoff;
import io.deltafeed.runtime.Lane;
import io.deltafeed.runtime.Workload;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One table's rows, for as long as a task owns them. It keeps a reader going, and sends its batches in slices.
 *
 * <p>Each slice ends with a tick. A paused table is Paused wherever another would be Due, until a change of its settings
 * makes a new feed.
 *
 * <pre>
 * state        when                                             next
 * Current      the checkpoint is ahead                          Due
 * Current      a heartbeat is due                               Due
 * Due          its time has come, and no slice is uncommitted   Reading
 * Reading      the reader has reached its goal                  Current, or Due if the topic is to heal
 * Reading      it has lost what it reads, and may recover       Due, to start at a snapshot
 * Reading      it has failed otherwise                          Due after a back-off; the table has stopped or is retrying
 * any          the rows are moved                               Due; only this ends CursorUnreadable
 * any          the task closes, or meets a bug                  Closed
 * </pre>
 */
final class RowFeed implements AutoCloseable {
    private static final Duration HEARTBEAT_INTERVAL = Duration.ofMinutes(1);
    private static final Duration PAUSE_REPORT_INTERVAL = Duration.ofMinutes(1);

    private static final Duration HEALTHY_AFTER = Duration.ofSeconds(1);

    private sealed interface State {}

    private record Current(long version, long sinceNanos) implements State {}

    /** @param recoverFrom the failure that the reader is to recover from with a snapshot */
    private record Due(long atNanos, @Nullable DeltafeedException recoverFrom, boolean wantsHeartbeat)
            implements State {}

    private record Reading(RowReader reader, @Nullable DeltafeedException recoverFrom) implements State {}

    private record Paused(long reportAtNanos) implements State {}

    private record CursorUnreadable() implements State {}

    private record Closed() implements State {}

    private final PublishedTable table;
    private final RowSink.Context context;
    private final TopicAccess kafka;
    private final RowTransaction transaction;
    private final BatchSender sender;
    private final Ticker ticker;
    private final RowWarnings warnings;
    private final Tracker tracker;
    private final RowReports reports;
    private final Lane lane;
    private final boolean hasHeartbeats;

    private State state;

    private @Nullable Checkpoint checkpoint;

    private long readerOpenedNanos;

    private long readerActiveNanos;
    private int failures;

    /** Routine until the table is known to have news, since a start or a takeover makes thousands of feeds at once. */
    private Workload workload = Workload.ROUTINE;

    RowFeed(PublishedTable table, RowSink.Context context, TopicAccess kafka, RowTransaction transaction) {
        this.table = table;
        this.context = context;
        this.kafka = kafka;
        this.transaction = transaction;
        this.ticker = new Ticker(table, transaction, context.slices());
        this.warnings = new RowWarnings(table);
        this.lane = table.deltaLog().lane();
        this.tracker = context.board().track(table.name(), Part.ROWS, table.deltaLog());
        this.hasHeartbeats = table.rows().progressTopic().isPresent();
        this.state = dueNow();
        Cursor cursor = null;
        try {
            byte[] stored = transaction.stored(table.name());
            cursor = stored == null ? null : StoredCursors.parse(table.name(), stored);
        } catch (DeltafeedException e) {
            state = new CursorUnreadable();
            tracker.failed(e);
        }
        this.sender = new BatchSender(table, context, transaction, cursor);
        this.reports = new RowReports(table, tracker, sender, ticker);
        reports.tellPosition(checkpoint);
    }

    PublishedTable table() {
        return table;
    }

    /** Takes note of a checkpoint that follows a recent commit. */
    void followNews(byte[] storedCheckpoint) {
        if (workload == Workload.ROUTINE && isOpening() && state instanceof Reading reading) {
            enter(new Due(lane.nanoTime(), reading.recoverFrom(), false));
        }
        workload = Workload.SMALL;
        follow(storedCheckpoint);
    }

    /** Takes note of a checkpoint. It writes only after a move, so the store's own copy may be given at any time. */
    void follow(byte[] storedCheckpoint) {
        Checkpoint before = checkpoint;
        try {
            checkpoint = Checkpoint.fromJson(storedCheckpoint);
        } catch (DeltafeedException unreadable) {
            // The lines stop for this, and the rows show their stop. A move may have replaced it already.
            return;
        }
        if (state instanceof CursorUnreadable) {
            // The first checkpoint is the store's copy, which is as old as the cursor. So only a later epoch is a move.
            Cursor cursor = sender.standIn(checkpoint.rows().epoch());
            if (!cursor.isMovedBy(checkpoint.rows())) {
                return;
            }
            // This stand-in is stored together with the moved checkpoint, so that the next owner also sees the move.
            transaction.store(table.name(), cursor.toJson());
        }
        if (before == null || !before.rows().equals(checkpoint.rows())) {
            enter(dueNow());
            failures = 0;
            reports.tellPosition(checkpoint);
        }
        advance();
    }

    void tickArrived(byte[] value) {
        if (ticker.arrived(value)) {
            tracker.committed(sender.takeCount());
            reports.tellPosition(checkpoint);
            if (state instanceof Reading reading) {
                reading.reader().committed();
            }
        }
    }

    /** Sends what the reader has, and stores the cursor after it. Only while a record is being processed. */
    void sendSlice() {
        RowReader reader = advance();
        boolean isQueued = workload == Workload.ROUTINE && isOpening() && lane.isSwamped();
        if (reader == null || isQueued || ticker.isWaiting() || !sender.mayStart()) {
            return;
        }
        long startNanos = lane.nanoTime();
        long endNanos = startNanos + context.slices().nextLength().toNanos();
        // Each table gets at least one batch, however short its slice, unless Kafka is slow.
        RowBatch batch = nextBatch(reader);
        if (batch == null) {
            advance();
            return;
        }
        while (batch != null) {
            boolean goesOn = send(batch, reader);
            readerActiveNanos = lane.nanoTime();
            batch = goesOn && readerActiveNanos - endNanos < 0 ? nextBatch(reader) : null;
        }
        sender.endSlice();
        ticker.endSlice(sender.isAtLimit() ? Duration.ofNanos(lane.nanoTime() - startNanos) : null);
    }

    /** Looks after the reader while no record arrives. It sends no event, and moves no cursor. */
    void look() {
        // Thousands of readers may wait for their turn to open.
        RowReader reader = isOpening() ? null : advance();
        if (ticker.isWaiting()) {
            ticker.repeatIfLost();
        } else if (reader != null && reader.hasBatch() && sender.mayStart()) {
            ticker.askForSlice();
        }
    }

    /** Whether nothing but a record can give it something to do. */
    boolean isAtRest() {
        return !ticker.isWaiting()
                && ((state instanceof Current && !hasHeartbeats) || (state instanceof Due && checkpoint == null));
    }

    /** A bug has struck while the task worked on this table. The open transaction will not commit. */
    void crashed(DeltafeedException bug) {
        tracker.failed(bug);
        enter(new Closed());
    }

    /** The task is closing, and may be back soon. */
    void park() {
        if (state instanceof Reading reading) {
            context.parked().park(table.name(), reading.reader());
            state = new Closed();
        }
        close();
    }

    @Override
    public void close() {
        enter(new Closed());
        ticker.stopWaiting();
        context.board().forget(tracker);
    }

    private @Nullable RowBatch nextBatch(RowReader reader) {
        long startNanos = lane.nanoTime();
        // A reader that has been silent for longer than the patience is at a long task, such as a sort.
        RowBatch batch = reader.next(context.slices().patience(startNanos).minusNanos(startNanos - readerActiveNanos));
        context.slices().waited(lane.nanoTime() - startNanos);
        return batch;
    }

    private boolean send(RowBatch batch, RowReader from) {
        if (batch.isStep() && state instanceof Reading reading && reading.recoverFrom() != null) {
            tracker.recovered(reading.recoverFrom(), batch.to().nextVersion());
            state = new Reading(from, null);
        }
        boolean goesOn = sender.send(batch, from);
        failures = batch.isStep() || from.failure() != null ? failures : 0;
        return goesOn;
    }

    private boolean isOpening() {
        return state instanceof Reading reading && reading.reader().isOpening();
    }

    private State dueNow() {
        return table.publish().paused() ? new Paused(lane.nanoTime()) : new Due(lane.nanoTime(), null, false);
    }

    /** Makes the transitions that are due, and returns the reader that is then at work. */
    private @Nullable RowReader advance() {
        if (state instanceof Reading reading) {
            observe(reading);
        }
        if (state instanceof Current current) {
            if (current.version() < requireNonNull(checkpoint).completeVersion()) {
                enter(dueNow());
            } else if (hasHeartbeats && hasLasted(current.sinceNanos(), HEARTBEAT_INTERVAL)) {
                enter(new Due(lane.nanoTime(), null, true));
            }
        } else if (state instanceof Paused paused && hasLasted(paused.reportAtNanos(), Duration.ZERO)) {
            tracker.paused();
            state = new Paused(lane.nanoTime() + PAUSE_REPORT_INTERVAL.toNanos());
        }
        // A new reader begins at a committed cursor, so that it can tell later what has become of its own slices.
        if (state instanceof Due due
                && hasLasted(due.atNanos(), Duration.ZERO)
                && checkpoint != null
                && !ticker.hasUncommittedSlice()) {
            enter(new Reading(readerFor(checkpoint, due), due.recoverFrom()));
            readerOpenedNanos = lane.nanoTime();
            readerActiveNanos = readerOpenedNanos;
        }
        return state instanceof Reading reading ? reading.reader() : null;
    }

    private RowReader readerFor(Checkpoint goal, Due due) {
        RowReader parked = context.parked().take(table.name());
        if (parked != null && due.recoverFrom() == null && parked.resume(table, goal, sender.cursor())) {
            return parked;
        }
        Optional.ofNullable(parked).ifPresent(RowReader::close);
        boolean isPaced =
                table.rows().maxRowsPerSecond().isPresent() || context.bytes().isSet();
        Cursor cursor = sender.cursor();
        boolean isBehind = cursor != null && cursor.nextVersion() <= goal.completeVersion();
        Workload turn = isBehind ? Workload.SMALL : due.wantsHeartbeat() ? Workload.ROUTINE : workload;
        return new RowReader(
                table,
                new RowReader.Request(cursor, goal, due.recoverFrom(), due.wantsHeartbeat(), isPaced, turn),
                kafka,
                warnings,
                context.crowd());
    }

    /** Reports on the reader, and leaves the state if it is done. */
    private void observe(Reading reading) {
        RowReader reader = reading.reader();
        boolean isDone = reader.isDone();
        DeltafeedException failure = reader.failure();
        Duration attempt = Duration.ofNanos(lane.nanoTime() - readerActiveNanos);
        reports.tellFindings(reader, requireNonNull(checkpoint));
        reports.tellProgress(isDone ? null : reader, Duration.ofNanos(lane.nanoTime() - readerOpenedNanos));
        if (!isDone) {
            // A cause that stopped an earlier owner usually strikes again at once, so a fresh reader proves nothing.
            if (failures == 0
                    && reader.isReading()
                    && (reader.hasCommittedEvents() || attempt.compareTo(HEALTHY_AFTER) > 0)) {
                tracker.healthy();
            }
        } else if (failure == null) {
            failures = 0;
            tracker.healthy();
            Cursor cursor = sender.cursor();
            enter(cursor != null && cursor.awaitsHealing() ? dueNow() : new Current(reader.goal(), lane.nanoTime()));
        } else if (table.recoversFrom(failure) && reading.recoverFrom() == null) {
            enter(new Due(lane.nanoTime(), failure, false));
        } else {
            tracker.failed(failure);
            enter(new Due(
                    lane.nanoTime()
                            + Backoff.after(failure, ++failures, attempt).toNanos(),
                    null,
                    false));
        }
    }

    private boolean hasLasted(long sinceNanos, Duration duration) {
        return lane.nanoTime() - sinceNanos >= duration.toNanos();
    }

    private void enter(State next) {
        if (state instanceof Reading reading) {
            reading.reader().close();
        }
        state = next;
    }
}
