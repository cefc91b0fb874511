package io.deltafeed.log;

import static java.util.Objects.requireNonNull;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.runtime.Lane;
import io.deltafeed.runtime.Machine;
import io.deltafeed.runtime.Workload;
import io.deltafeed.storage.TableFiles;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Polls one log for all who wait for its next commit. Polls run on the scheduler, one at a time, so a store that hangs
 * holds up only its own tables. Thread-safe.
 *
 * <pre>
 * state     when                                                         next
 * IDLE      a waiter comes                                               QUEUED
 * QUEUED    its first routine turn comes, which only starts the watch    QUEUED
 * QUEUED    its turn comes; news puts a routine poll among the small     POLLING
 * POLLING   the poll ends, and answers the waiters that came before it   RESTING
 * RESTING   the folder changes, or a waiter has seen another head        QUEUED, once anybody waits
 * RESTING   the pace's interval is over                                  QUEUED, or IDLE if nobody waits
 * RESTING   it is over for a watched, quiet log, during a large start    RESTING
 * </pre>
 */
final class LogFollower {

    /** In a crowd, a table whose last commit is not recent counts as having been quiet for this long. */
    private static final Duration LONG_AGO = Duration.ofDays(1);

    private enum State {
        IDLE,
        QUEUED,
        POLLING,
        RESTING
    }

    private record Waiter(DeltaTable table, @Nullable LogHead seen, CompletableFuture<LogHead> answer) {}

    /** How many logs of this one's store are being followed. */
    private final AtomicInteger followed;

    private final Set<Waiter> waiters = new LinkedHashSet<>();
    private State state = State.IDLE;
    private Pace pace = Pace.steady(Duration.ZERO);
    private Machine.Alarm alarm = () -> {};
    private Workload queue = Workload.SMALL;

    /** Whether the log may have changed since the last poll began. */
    private boolean isStale;

    /** Whether it has had no turn since it was idle. */
    private boolean isNew;

    // Only a poll changes these, except that going idle ends the watch.
    private TableFiles.@Nullable Watch watch;
    private @Nullable LogHead head;
    private long changedNanos;
    private long listedNanos;

    /** Under some access policies, S3 answers "denied" for a file that is absent. Such a log is always listed. */
    private boolean isAskingDenied;

    LogFollower(AtomicInteger followed) {
        this.followed = followed;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Leaving cannot fail.
    synchronized CompletableFuture<LogHead> next(DeltaTable table, @Nullable LogHead seen, Pace wanted) {
        Waiter waiter = new Waiter(table, seen, new CompletableFuture<>());
        waiters.add(waiter);
        waiter.answer().whenComplete((found, failure) -> leave(waiter));
        isStale |= state == State.IDLE || seen == null || !seen.equals(head) || !wanted.equals(pace);
        pace = wanted;
        if (state == State.IDLE) {
            followed.incrementAndGet();
            isNew = true;
        }
        pollIfStale(seen == null ? Workload.ROUTINE : Workload.SMALL);
        return waiter.answer();
    }

    private synchronized void leave(Waiter waiter) {
        waiters.remove(waiter);
    }

    private synchronized void folderChanged() {
        isStale = true;
        pollIfStale(Workload.SMALL);
    }

    private synchronized void intervalEnded(Lane lane, Workload workload) {
        if (state == State.RESTING && waiters.isEmpty()) {
            state = State.IDLE;
            followed.decrementAndGet();
            endWatch();
        } else if (state == State.RESTING && workload == Workload.ROUTINE && watch != null && lane.isSwamped()) {
            restLong(lane);
        } else if (state == State.RESTING) {
            queuePoll(workload);
        }
    }

    private void restLong(Lane lane) {
        alarm = lane.after(pace.whileDormant(followed.get()), () -> intervalEnded(lane, Workload.ROUTINE));
    }

    private void pollIfStale(Workload workload) {
        boolean isQueuedAlready = state == State.QUEUED && (queue == Workload.SMALL || queue == workload);
        if (isStale && state != State.POLLING && !isQueuedAlready && !waiters.isEmpty()) {
            queuePoll(workload);
        }
    }

    /** It reads through the newest waiter's table, which has the newest credentials. */
    private void queuePoll(Workload workload) {
        queuePoll(List.copyOf(waiters).get(waiters.size() - 1).table(), workload);
    }

    private void queuePoll(DeltaTable table, Workload workload) {
        state = State.QUEUED;
        queue = workload;
        alarm.cancel();
        table.lane().blocking(workload).execute(() -> poll(table));
    }

    private void poll(DeltaTable table) {
        List<Waiter> asking;
        boolean mustList;
        boolean onlyWatches;
        synchronized (this) {
            // A poll that was moved to the other queue has two turns.
            if (state != State.QUEUED) {
                return;
            }
            state = State.POLLING;
            asking = List.copyOf(waiters);
            mustList = isStale || pace.needsListing(since(changedNanos, table), since(listedNanos, table));
            isStale = false;
            onlyWatches = isNew && queue == Workload.ROUTINE;
            isNew = false;
        }
        try {
            // The watch starts first, so that no commit falls between the listing and the watch.
            renewWatch(table);
            if (onlyWatches) {
                queueAgain(table);
                return;
            }
            LogHead found = head != null && !mustList && seemsToEndAt(table, head) ? head : list(table);
            rest(
                            table,
                            found,
                            asking.stream()
                                    .filter(waiter -> !found.equals(waiter.seen()))
                                    .toList())
                    .forEach(waiter -> waiter.answer().complete(found));
        } catch (RuntimeException | Error failure) {
            // A table that is created again has a new folder, and the store may have denied every kind of call.
            endWatch();
            isAskingDenied = false;
            // The other waiters may have other credentials, so they get a poll of their own.
            rest(
                            table,
                            null,
                            asking.stream()
                                    .filter(waiter -> waiter.table().equals(table))
                                    .toList())
                    .forEach(waiter -> waiter.answer().completeExceptionally(failure));
        }
    }

    /** Thousands of tables may start at once. Each is watched before any is listed, so that a commit goes ahead of the rest. */
    private synchronized void queueAgain(DeltaTable table) {
        queuePoll(table, isStale ? Workload.SMALL : Workload.ROUTINE);
        isStale = true;
    }

    /** Ends a poll. The caller answers the waiters that are returned, without the lock. */
    private synchronized List<Waiter> rest(DeltaTable table, @Nullable LogHead found, List<Waiter> answered) {
        if (!Objects.equals(found, head)) {
            boolean startsDormant = head == null
                    && pace.isCrowded(followed.get())
                    && !requireNonNull(found).isRecentAt(System.currentTimeMillis());
            changedNanos = table.lane().nanoTime() - (startsDormant ? LONG_AGO.toNanos() : 0);
        }
        head = found;
        answered.forEach(waiters::remove);
        state = State.RESTING;
        Duration quiet = since(changedNanos, table);
        // A watch tells of a commit, so polling a watched folder is only a safeguard.
        Lane lane = table.lane();
        if (pace.isDormant(quiet) || (isWatched() && !pace.isBusy(quiet))) {
            restLong(lane);
        } else {
            alarm = lane.after(pace.afterQuiet(quiet), () -> intervalEnded(lane, Workload.SMALL));
        }
        isStale |= waiters.stream().anyMatch(waiter -> found == null || !found.equals(waiter.seen()));
        pollIfStale(Workload.SMALL);
        return answered;
    }

    private LogHead list(DeltaTable table) {
        listedNanos = table.lane().nanoTime();
        return table.head();
    }

    /** A watched folder is on a local disk, where a listing costs nothing. */
    private boolean seemsToEndAt(DeltaTable table, LogHead known) {
        try {
            return !isWatched() && !isAskingDenied && table.versions().seemsToEndAt(known.version());
        } catch (DeltafeedException e) {
            isAskingDenied = e.code() == ErrorCode.STORAGE_DENIED;
            if (!isAskingDenied) {
                throw e;
            }
            return false;
        }
    }

    private boolean isWatched() {
        return watch != null && !watch.mayMissChanges();
    }

    /** A store's watch ends with its connections, as when a reload brings other credentials. So each poll takes a new one. */
    private void renewWatch(DeltaTable table) {
        if (!isWatched()) {
            TableFiles.Watch renewed =
                    table.versions().watch(this::folderChanged).orElse(null);
            endWatch();
            watch = renewed;
        }
    }

    private void endWatch() {
        Optional.ofNullable(watch).ifPresent(TableFiles.Watch::close);
        watch = null;
    }

    private static Duration since(long nanos, DeltaTable table) {
        return Duration.ofNanos(table.lane().nanoTime() - nanos);
    }
}
