package io.deltafeed.rows.stages;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Sequence;
import io.deltafeed.core.Threads;
import io.deltafeed.log.DeltaTable;
import io.deltafeed.policy.Policy;
import io.deltafeed.rows.EventBatch;
import io.deltafeed.rows.RowOptions;
import io.deltafeed.rows.RowStream;
import io.deltafeed.rows.RowStream.OnOutdated;
import io.deltafeed.rows.StreamPosition;
import io.deltafeed.rows.plan.Split;
import io.deltafeed.rows.plan.VersionPlan;
import io.deltafeed.rows.plan.VersionPlanner;
import io.deltafeed.runtime.Machine;
import io.deltafeed.runtime.Shortage;
import java.time.Duration;
import java.util.OptionalDouble;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * A table's events from a position to a version. Thread-safe.
 *
 * <pre>
 * plan --> read --> policy --> encode --> pair, if the version needs it --> batches --> envelope, as each event is taken
 * </pre>
 */
public final class Pipeline implements RowStream {
    private final StreamContext stream;
    private final VersionPlanner planner;
    private final StreamPosition start;
    private final OnOutdated onOutdated;
    private final EventQueue events;
    private final MemoryTurn turn;
    private volatile long lastVersion;
    private Runnable onReady = () -> {};
    private @Nullable FileReading reading;
    private @Nullable DeltafeedException failure;
    private Machine.Alarm atClose = () -> {};

    public Pipeline(
            DeltaTable table, RowOptions options, StreamPosition from, long lastVersion, OnOutdated onOutdated) {
        this.stream = new StreamContext(table, options, this::advance);
        this.planner = new VersionPlanner(table, options, from);
        this.start = from;
        this.lastVersion = lastVersion;
        this.onOutdated = onOutdated;
        this.events = new EventQueue(stream, from);
        this.turn = new MemoryTurn(stream, events::hasRoom, this::discardReading);
        synchronized (stream) {
            turn.begin();
            atClose = table.lane().atClose(this::abort);
            stream.changed();
        }
    }

    @Override
    public @Nullable EventBatch poll(Duration timeout) {
        long deadlineNanos = System.nanoTime() + timeout.toNanos();
        synchronized (stream) {
            Threads.await(stream, this::isReady, deadlineNanos);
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

    @Override
    public void whenReady(Runnable action) {
        synchronized (stream) {
            onReady = action;
            action.run();
        }
    }

    @Override
    public long lastVersion() {
        return lastVersion;
    }

    @Override
    public boolean isFinished() {
        synchronized (stream) {
            return turn.state() == MemoryTurn.State.ENDED && failure == null && events.peek() == null;
        }
    }

    @Override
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

    @Override
    public OptionalDouble shareSorted() {
        synchronized (stream) {
            return events.shareSorted();
        }
    }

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

    private void advance() {
        try {
            try {
                if (turn.isWorking()) {
                    work();
                }
            } catch (Shortage shortage) {
                giveWay(shortage);
            }
            if (turn.state() == MemoryTurn.State.SPILLING && events.shed() && isReadyForCredit()) {
                turn.queue();
            }
        } catch (RuntimeException | Error e) {
            fail(DeltafeedException.of(e, stream.options.table()));
        }
        if (isReady()) {
            stream.notifyAll();
            onReady.run();
        }
    }

    private boolean isReady() {
        return events.peek() != null || turn.state() == MemoryTurn.State.ENDED;
    }

    private Sequence<VersionPlan> versionsFrom(StreamPosition position) {
        return planner.range(position, lastVersion).through(this::endsStream);
    }

    private boolean endsStream(VersionPlan plan) {
        // A sink that starts at a version has no earlier rows, and one that is inside a version must finish it.
        boolean isSpared =
                plan.version() == start.nextVersion() && (start.anchor().commit() == null || start.inVersion() != null);
        if (plan.outdatesCopies() && onOutdated == OnOutdated.END) {
            lastVersion = plan.version();
            return true;
        } else if (plan.outdatesCopies()
                && onOutdated == OnOutdated.STOP
                && plan.shape().isKeyed()
                && !isSpared) {
            throw ErrorCode.POSITION_UNSAFE.error("Version " + plan.version()
                    + " renames, drops or retypes a column, so the earlier rows are out of date.");
        }
        return false;
    }

    private void work() {
        if (reading == null) {
            ReadingPoint from = events.received();
            reading = new FileReading(stream, from, () -> versionsFrom(from.received()));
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

    /**
     * With the largest credit nothing else may be held, since a refusal then stops the table. A paced sink first takes all
     * that is ready, or the same pages would be loaded again for each batch.
     */
    private boolean isReadyForCredit() {
        return !stream.hasAbandonedSteps()
                && !(stream.options.isPaced() && events.peek() != null)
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
        failure = failure != null ? failure : Policy.redact(stream.options.policy(), cause);
        if (cause.code() != ErrorCode.DUPLICATE_KEY) {
            events.releaseUnchecked();
        }
        end();
    }

    private void abort(DeltafeedException cause) {
        synchronized (stream) {
            if (turn.state() != MemoryTurn.State.ENDED) {
                fail(cause);
                stream.changed();
            }
        }
    }

    private void end() {
        atClose.cancel();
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
}
