package io.deltafeed.rows;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Sequence;
import io.deltafeed.log.DeltaTable;
import io.deltafeed.log.DeltaTables;
import io.deltafeed.policy.Policy;
import io.deltafeed.rows.plan.Split;
import io.deltafeed.rows.plan.VersionPlan;
import io.deltafeed.rows.plan.VersionPlanner;
import io.deltafeed.runtime.Shortage;
import java.time.Duration;
import java.util.OptionalLong;
import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A table's events from a position to a version, in batches. The work runs in the background, under the scheduler and
 * the memory budget of the table's {@link DeltaTables}, and pauses while the sink is behind. Thread-safe.
 *
 * <pre>
 * plan --> read --> policy --> encode --> pair, if the version needs it --> batches --> envelope, as each event is taken
 * </pre>
 *
 * A failure comes after all the batches before it, and ends the stream.
 */
public final class RowStream implements AutoCloseable {
    private final StreamContext stream;
    private final Function<StreamPosition, Sequence<VersionPlan>> versionsFrom;
    private final StreamPosition start;
    private final EventQueue events;
    private final MemoryTurn turn;
    private @Nullable FileReading reading;
    private @Nullable DeltafeedException failure;

    private RowStream(
            DeltaTable table,
            RowOptions options,
            StreamPosition from,
            Function<StreamPosition, Sequence<VersionPlan>> versionsFrom) {
        this.stream = new StreamContext(table, options, this::advance);
        this.versionsFrom = versionsFrom;
        this.start = from;
        this.events = new EventQueue(stream, from);
        this.turn = new MemoryTurn(stream, this::discardReading);
    }

    /**
     * Returns at once. The stream fails with {@code TABLE_REPLACED} unless the table is the one that the position is of.
     *
     * @param lastVersion a version that exists
     */
    public static RowStream open(DeltaTable table, RowOptions options, StreamPosition from, long lastVersion) {
        VersionPlanner planner = options.plannerFor(table);
        return open(table, options, from, at -> versions(planner, at, lastVersion));
    }

    /**
     * As {@link #open}, for a sink that keeps a copy and cannot heal it. With keys, it fails with {@code POSITION_UNSAFE}
     * before a version that would leave the copy wrong.
     */
    public static RowStream openForCopy(DeltaTable table, RowOptions options, StreamPosition from, long lastVersion) {
        VersionPlanner planner = options.plannerFor(table);
        // A sink that starts at a version has no earlier rows, and one that is inside a version must finish it.
        long spared = from.anchor().commit() == null || from.inVersion() != null ? from.nextVersion() : -1;
        return open(
                table,
                options,
                from,
                at -> versions(planner, at, lastVersion).map(plan -> {
                    if (plan.outdatesCopies() && plan.shape().isKeyed() && plan.version() != spared) {
                        throw ErrorCode.POSITION_UNSAFE.error("Version " + plan.version()
                                + " renames, drops or retypes a column, so the earlier rows are out of date.");
                    }
                    return plan;
                }));
    }

    /**
     * As {@link #open}, but it ends after a version that {@link EventBatch#outdatesCopies}. Nothing later is planned, so
     * no later schema reaches a registry before that version's snapshot does.
     */
    public static RowStream openUntilOutdated(
            DeltaTable table, RowOptions options, StreamPosition from, long lastVersion) {
        VersionPlanner planner = options.plannerFor(table);
        AtomicLong last = new AtomicLong(lastVersion);
        return open(
                table,
                options,
                from,
                at -> versions(planner, at, last.get()).through(plan -> {
                    if (plan.outdatesCopies()) {
                        last.set(plan.version());
                    }
                    return plan.outdatesCopies();
                }));
    }

    private static Sequence<VersionPlan> versions(VersionPlanner planner, StreamPosition at, long lastVersion) {
        return at.nextVersion() > lastVersion
                ? Sequence.empty()
                : planner.range(at.anchor(), at.nextVersion(), at.snapshot(), lastVersion);
    }

    static RowStream open(
            DeltaTable table,
            RowOptions options,
            StreamPosition from,
            Function<StreamPosition, Sequence<VersionPlan>> versionsFrom) {
        RowStream opened = new RowStream(table, options, from, versionsFrom);
        synchronized (opened.stream) {
            opened.turn.begin();
            opened.stream.changed();
        }
        return opened;
    }

    /** The next batch, or null if the stream {@link #isFinished} or has none within that time. */
    public @Nullable EventBatch poll(Duration timeout) {
        long deadlineNanos = System.nanoTime() + timeout.toNanos();
        synchronized (stream) {
            for (long left = timeout.toNanos(); left > 0 && !isReady(); left = deadlineNanos - System.nanoTime()) {
                await(left);
            }
            if (events.peek() != null) {
                EventBatch batch = events.remove();
                stream.changed();
                return batch;
            } else if (failure != null) {
                throw failure;
            }
            return null;
        }
    }

    /** Whether every batch has been taken. */
    public boolean isFinished() {
        synchronized (stream) {
            return turn.state() == MemoryTurn.State.ENDED && failure == null && events.peek() == null;
        }
    }

    /** The time of the commit that the next batch belongs to, once that is known. */
    public OptionalLong nextCommitMillis() {
        synchronized (stream) {
            EventBatch batch = events.peek();
            PlannedVersion version = events.firstPairedVersion();
            version = version == null && reading != null ? reading.firstVersion() : version;
            return batch != null
                    ? OptionalLong.of(batch.commitMillis())
                    : version == null
                            ? OptionalLong.empty()
                            : OptionalLong.of(version.plan().commitMillis());
        }
    }

    /** The events one by one, for a sink that can wait. Closing the sequence closes the stream. */
    public Sequence<RowEvent> events() {
        return new StreamEvents(cursor(), () -> false);
    }

    /** The events one by one, for a sink that keeps its place. Use it in place of {@link #poll}, from the start. */
    public EventCursor cursor() {
        return new EventCursor(this, start);
    }

    /** Batches that have been taken stay valid, and must still be closed. */
    @Override
    public void close() {
        synchronized (stream) {
            end();
            while (events.peek() != null) {
                events.remove().close();
            }
            stream.notifyAll();
        }
    }

    private boolean isReady() {
        return events.peek() != null || turn.state() == MemoryTurn.State.ENDED;
    }

    private void advance() {
        try {
            if (turn.state() == MemoryTurn.State.WORKING) {
                work();
            }
        } catch (Shortage shortage) {
            giveWay(shortage);
        } catch (DeltafeedException e) {
            fail(e);
        }
        if (turn.state() == MemoryTurn.State.SHEDDING && events.shed() && isReadyForCredit()) {
            turn.queue();
        }
    }

    private void work() {
        if (reading == null) {
            ReadingPoint from = events.received();
            reading = new FileReading(stream, from, () -> versionsFrom.apply(from.received()));
        }
        Sizes sizes = turn.sizes();
        stream.buffers.keepAtMost(sizes.readsAhead() ? sizes.openBytes() : 0);
        long progress = events.progress();
        long splitsDone = reading.splitsDone();
        events.advance(sizes);
        if (sizes.readsAhead() || !events.hasVersionToPair()) {
            reading.advance(sizes, events);
            events.advance(sizes);
        }
        turn.noteActivity();
        if (events.progress() > progress) {
            turn.noteProgress();
        }
        if (reading.splitsDone() > splitsDone) {
            turn.noteFileDone();
        }
        if (events.hasVersionToPair()) {
            return;
        }
        RuntimeException next = reading.failure();
        if (next != null) {
            throw next;
        } else if (reading.isFinished()) {
            end();
        }
    }

    private void giveWay(Shortage shortage) {
        if (turn.canNeverFit(shortage)) {
            fail(tooLarge(reading == null || events.hasVersionToPair() ? null : reading.firstSplit()));
        } else {
            turn.refused(shortage);
            discardReading();
        }
    }

    /** With the largest credit nothing else may be held, since a refusal then stops the table. */
    private boolean isReadyForCredit() {
        return !stream.hasAbandonedSteps()
                && (turn.wantsAll() ? !events.hasOpenBatches() : events.hasRoom(stream.sizes.frugal()));
    }

    private DeltafeedException tooLarge(@Nullable Split split) {
        String what = split == null
                ? "Pairing the rows of this version"
                : "One page of each column of " + split.file().path() + ", unless that file is damaged,";
        return ErrorCode.RECORD_TOO_LARGE.error(
                "%s takes more than %d MiB, the most that one table may hold. Raise -Xmx, or read fewer columns with rows.columns or a policy."
                        .formatted(what, stream.table.budget().largestCreditBytes() >> 20));
    }

    private void fail(DeltafeedException cause) {
        failure = Policy.redact(stream.options.policy(), cause);
        if (cause.code() != ErrorCode.DUPLICATE_KEY) {
            events.releaseUnchecked();
        }
        end();
    }

    private void end() {
        turn.end();
        discardReading();
        events.discardUnready();
    }

    private void discardReading() {
        stream.buffers.keepAtMost(0);
        if (reading != null) {
            reading.discard();
            reading = null;
        }
    }

    private void await(long nanos) {
        try {
            TimeUnit.NANOSECONDS.timedWait(stream, nanos);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new CancellationException("Waiting for rows was interrupted.");
        }
    }
}
