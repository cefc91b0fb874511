package io.deltafeed.rows.stages;

import static java.util.Objects.requireNonNullElseGet;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.Threads;
import io.deltafeed.log.Bound;
import io.deltafeed.log.DeltaTable;
import io.deltafeed.log.LogHead;
import io.deltafeed.log.Pace;
import io.deltafeed.log.VersionFinder;
import io.deltafeed.policy.Policy;
import io.deltafeed.rows.EventBatch;
import io.deltafeed.rows.RowOptions;
import io.deltafeed.rows.RowStream;
import io.deltafeed.rows.StreamPosition;
import io.deltafeed.runtime.Backoff;
import io.deltafeed.runtime.Machine;
import io.deltafeed.runtime.Workload;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Reads one range after another, each up to the head that the log's follower has reported.
 *
 * <pre>
 * state     when                                    next
 * Waiting   the log has a new head                  Reading, from the last batch that was taken
 * Reading   the sink has taken the whole range      Waiting, or Ended at the end that was asked for
 * either    a transient fault                       Waiting, for a back-off and then for the head
 * either    any other failure, or closing           Ended
 * </pre>
 */
public final class FollowingStream implements RowStream {
    private static final Pace PACE = Pace.steady(Duration.ofSeconds(1));
    private static final Duration LONGEST_ALARM = Duration.ofDays(1);

    private sealed interface State {}

    private record Waiting(CompletableFuture<LogHead> head) implements State {}

    private record Reading(RowStream range, StreamPosition from, LogHead head, boolean isLast) implements State {}

    private record Ended(@Nullable DeltafeedException failure) implements State {}

    private final DeltaTable table;
    private final RowOptions options;
    private final Supplier<StreamPosition> start;
    private final Optional<Bound> end;

    /** The end of the last batch that was taken. */
    private volatile @Nullable StreamPosition position;

    private volatile State state = new Ended(null);
    private volatile @Nullable DeltafeedException retrying;
    private volatile int failures;
    private volatile Runnable onReady = () -> {};
    private Machine.Alarm alarm = () -> {};
    private final Machine.Alarm atClose;

    /** @param start may wait for storage, and is asked again after a transient fault */
    public FollowingStream(DeltaTable table, RowOptions options, Supplier<StreamPosition> start, Optional<Bound> end) {
        this.table = table;
        this.options = options;
        this.start = start;
        this.end = end;
        awaitHead(state, null);
        this.atClose = table.lane().atClose(this::abort);
    }

    @Override
    public @Nullable EventBatch poll(Duration timeout) {
        long deadlineNanos = System.nanoTime() + timeout.toNanos();
        for (Reading reading; (reading = awaitReading(deadlineNanos)) != null; ) {
            try {
                EventBatch batch = position == null
                        ? EventBatch.endingAt(reading.from())
                        : reading.range().poll(Duration.ofNanos(deadlineNanos - System.nanoTime()));
                if (batch == null && !reading.range().isFinished()) {
                    return null;
                }
                failures = 0;
                retrying = null;
                if (batch != null) {
                    position = batch.end();
                    return batch;
                } else if (reading.isLast()) {
                    move(reading, new Ended(null));
                } else {
                    awaitHead(reading, reading.head());
                }
            } catch (DeltafeedException failure) {
                failed(reading, failure);
            }
        }
        return null;
    }

    @Override
    public void whenReady(Runnable action) {
        onReady = action;
        action.run();
    }

    @Override
    public boolean isFinished() {
        return state instanceof Ended ended && ended.failure() == null;
    }

    @Override
    public long lastVersion() {
        return state instanceof Reading reading ? reading.range().lastVersion() : -1;
    }

    @Override
    public OptionalLong nextCommitMillis() {
        return state instanceof Reading reading ? reading.range().nextCommitMillis() : OptionalLong.empty();
    }

    @Override
    public Optional<DeltafeedException> retrying() {
        return Optional.ofNullable(retrying);
    }

    @Override
    public synchronized void close() {
        atClose.cancel();
        move(state, new Ended(null));
    }

    private synchronized void abort(DeltafeedException cause) {
        if (!(state instanceof Ended)) {
            move(state, new Ended(cause));
        }
    }

    private synchronized @Nullable Reading awaitReading(long deadlineNanos) {
        Threads.await(this, () -> !(state instanceof Waiting), deadlineNanos);
        if (state instanceof Ended ended && ended.failure() != null) {
            throw ended.failure();
        }
        return state instanceof Reading reading ? reading : null;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // read() lets no failure escape.
    private synchronized void awaitHead(State from, @Nullable LogHead seen) {
        Instant asked = options.clock().instant();
        Waiting waiting = new Waiting(table.nextHead(seen, PACE));
        if (move(from, waiting)) {
            waiting.head()
                    .whenCompleteAsync(
                            (head, failure) -> read(waiting, asked),
                            table.lane().blocking(Workload.SMALL));
            if (seen != null && end.orElse(null) instanceof Bound.Time last) {
                // No commit tells that this time has come.
                Duration left = Duration.between(asked, last.time()).plusMillis(1);
                alarm = table.lane()
                        .after(Collections.min(List.of(left, LONGEST_ALARM)), () -> awaitHead(waiting, null));
            }
        }
    }

    private void read(Waiting waiting, Instant asked) {
        try {
            if (waiting.equals(state)) {
                LogHead head = Threads.join(waiting.head());
                StreamPosition from = requireNonNullElseGet(position, start);
                // A share's head may be older than a commit that still belongs to the range.
                long wanted = new VersionFinder(table, 0).lastVersion(end, -1, Long.MAX_VALUE);
                long last = Math.min(wanted, head.version());
                boolean isLast = end.orElse(null) instanceof Bound.Time at
                        ? asked.isAfter(at.time()) && wanted == last
                        : end.orElse(null) instanceof Bound.Version given
                                && given.version() < Math.max(last + 1, from.nextVersion());
                RowStream range = RowStream.openForCopy(table, options, from, last);
                range.whenReady(() -> onReady.run());
                move(waiting, new Reading(range, from, head, isLast));
            }
        } catch (RuntimeException | Error e) {
            failed(waiting, Policy.redact(options.policy(), DeltafeedException.of(e, options.table())));
        }
    }

    private synchronized void failed(State from, DeltafeedException failure) {
        Waiting resting = new Waiting(new CompletableFuture<>());
        if (move(from, failure.isPassing() ? resting : new Ended(failure)) && failure.isPassing()) {
            retrying = failure;
            failures = failures + 1;
            alarm = table.lane().after(Backoff.after(failure, failures, Duration.ZERO), () -> awaitHead(resting, null));
        }
    }

    /** Returns false, and lets go of the new state, if another thread has left the old one first. */
    private synchronized boolean move(State from, State to) {
        boolean isCurrent = from.equals(state);
        if (isCurrent) {
            state = to;
            alarm.cancel();
            notifyAll();
            onReady.run();
        }
        State unwanted = isCurrent ? from : to;
        if (unwanted instanceof Waiting waiting) {
            waiting.head().cancel(false);
        } else if (unwanted instanceof Reading reading) {
            reading.range().close();
        }
        return isCurrent;
    }
}
