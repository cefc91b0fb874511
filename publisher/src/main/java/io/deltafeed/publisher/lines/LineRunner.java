package io.deltafeed.publisher.lines;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.Threads;
import io.deltafeed.log.LogHead;
import io.deltafeed.log.Pace;
import io.deltafeed.publisher.lines.LineFeed.Step;
import io.deltafeed.publisher.status.Part;
import io.deltafeed.publisher.status.StatusBoard;
import io.deltafeed.publisher.status.Tracker;
import io.deltafeed.publisher.table.PublishedTable;
import io.deltafeed.runtime.Backoff;
import io.deltafeed.runtime.Lane;
import io.deltafeed.runtime.Machine;
import io.deltafeed.runtime.MemoryBudget;
import io.deltafeed.runtime.RateLimit;
import io.deltafeed.runtime.Reservation;
import io.deltafeed.runtime.Shortage;
import io.deltafeed.runtime.Workload;
import java.time.Clock;
import java.time.Duration;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Decides when one table's lines take their next step. It has no thread of its own.
 *
 * <pre>
 * state     when                                      next
 * RUNNING   the table is current, or paused           WAITING, for the log's next head
 * RUNNING   the table is behind, or has moved         RUNNING; a backlog takes turns with the others of its store
 * RUNNING   memory is short                           RUNNING, once the budget gives a credit
 * RUNNING   the limit of bytes is reached             WAITING, for its turn under that limit
 * RUNNING   a step fails                              WAITING, for the back-off
 * RUNNING   it has no lease, or knows no start yet    WAITING, until it is woken
 * RUNNING   it is woken                               WOKEN, which runs again in place of waiting
 * WAITING   it is queued, as one of many              WAITING, for its turn or for a fresh commit
 * WAITING   the wait is over, or it is woken          RUNNING
 * any       it is closed                              CLOSED
 * </pre>
 */
final class LineRunner {

    /** How long a table that is behind goes on before others have their turn. */
    private static final Duration TURN = Duration.ofSeconds(2);

    private static final Duration LIMIT_LOOK_INTERVAL = Duration.ofMillis(40);
    private static final int LEASES_LOST_QUIETLY = 5;

    /** What all runners of a process share. */
    record Context(
            Ownership ownership, StatusBoard board, RateLimit bytes, FirstListings listings, Consumer<Error> onFatal) {}

    private enum State {
        WAITING,
        RUNNING,
        WOKEN,
        CLOSED
    }

    private final PublishedTable table;
    private final Context context;
    private final Pace pace;
    private final Lane lane;
    private final MemoryBudget.Account account;
    private final Tracker tracker;
    private final RateLimit.Sender byteLimit;

    // Used only while running, so by one thread at a time.
    private final LineFeed feed;
    private int failures;

    /** The leases that have been taken away since the last step that succeeded. */
    private final Set<Lease> leasesLost = new HashSet<>();

    // Changed under this object's lock.
    private volatile State state = State.WAITING;
    private Machine.Alarm wait = () -> {};

    /** Whether only a commit, its turn or a change of {@link #leaseOfWait} can give it something to do. */
    private boolean isSettled = true;

    private @Nullable Lease leaseOfWait;

    LineRunner(PublishedTable table, Context context, Pace pace) {
        this.table = table;
        this.context = context;
        this.pace = pace;
        this.lane = table.deltaLog().lane();
        this.account = table.deltaLog().budget().newAccount();
        this.tracker = context.board().track(table.name(), Part.LINES, table.deltaLog());
        this.byteLimit = context.bytes().newSender();
        this.feed = new LineFeed(table, () -> context.listings().startOf(table), tracker, byteLimit, Clock.systemUTC());
    }

    PublishedTable table() {
        return table;
    }

    void wake() {
        wake(table.deltaLog()::head);
    }

    synchronized boolean isUnsettled() {
        return !isSettled || !Objects.equals(leaseOfWait, context.ownership().leaseFor(table.name()));
    }

    /** Wakes it as one of many. */
    synchronized void queue() {
        Lease lease = context.ownership().leaseFor(table.name());
        if (state != State.WAITING || lease == null) {
            wake();
            return;
        }
        wait.cancel();
        settle(lease);
        wait = QueuedWait.begin(table, lease, pace, this::wake, this::runInTurn);
    }

    /** A step under way may still commit. That is safe beside a successor: a lease takes a batch only from its checkpoint. */
    synchronized void close() {
        if (state == State.WAITING) {
            letGo();
        }
        state = State.CLOSED;
        wait.cancel();
        context.board().forget(tracker);
    }

    private synchronized void wake(Supplier<LogHead> head) {
        if (state == State.WAITING) {
            wait.cancel();
            schedule(BatchLimit.SMALL, head);
        } else if (state == State.RUNNING) {
            state = State.WOKEN;
        }
    }

    private void runInTurn(QueuedWait ended, Supplier<LogHead> head) {
        if (endsWait(ended)) {
            run(BatchLimit.SMALL, head);
        }
    }

    /** Returns false if something else has ended that wait. */
    private synchronized boolean endsWait(Machine.Alarm expected) {
        boolean isWaiting = state == State.WAITING && wait.equals(expected);
        if (isWaiting) {
            state = State.RUNNING;
            isSettled = false;
        }
        return isWaiting;
    }

    private void run(BatchLimit limit, Supplier<LogHead> head) {
        synchronized (this) {
            wait.cancel();
        }
        Lease lease = state == State.CLOSED ? null : context.ownership().leaseFor(table.name());
        if (lease == null) {
            letGo();
            tracker.released();
            waitFor(() -> {
                settle(null);
                return () -> {};
            });
            return;
        }
        try {
            Supplier<Step> turn = () -> takeTurn(lease, limit, head);
            switch (limit.splitsVersions() ? turn.get() : table.deltaLog().atOneMoment(turn)) {
                case CURRENT ->
                    waitFor(() -> {
                        settle(lease);
                        return headAfter(feed.settledHead());
                    });
                case LIMITED -> waitFor(this::nextTurnUnderLimit);
                case AWAITS_START -> waitFor(() -> () -> {});
                case STARTED, MOVED -> schedule(BatchLimit.SMALL, table.deltaLog()::head);
                case BEHIND, NEEDS_ROOM, HALF_SENT -> schedule(BatchLimit.LARGE, table.deltaLog()::head);
            }
        } catch (Shortage shortage) {
            feed.pause();
            account.waitForCredit(shortage.refusedBytes(), shortage.refusedBytes(), lane, () -> credited(limit));
        } catch (RuntimeException e) {
            failed(DeltafeedException.of(e, table.name()), lease);
        } catch (Error e) {
            context.onFatal().accept(e);
        }
    }

    /** A half published version or batch keeps the turn, so that few are held together and none is read twice. */
    private Step takeTurn(Lease lease, BatchLimit limit, Supplier<LogHead> firstHead) {
        long turnEndNanos = lane.nanoTime() + (limit.splitsVersions() ? TURN.toNanos() : 0);
        Supplier<LogHead> head = firstHead;
        Step step;
        boolean isInTurn;
        do {
            // It is decided before the step, so that a batch is read ahead only if it will be used.
            isInTurn = lane.nanoTime() - turnEndNanos < 0;
            try (Reservation batch = account.newReservation()) {
                step = feed.step(lease, head, limit, batch, isInTurn ? lane.blocking(Workload.BACKLOG) : null);
            }
            head = table.deltaLog()::head;
            if (step != Step.NEEDS_ROOM && step != Step.LIMITED) {
                failures = 0;
                leasesLost.clear();
                tracker.healthy();
            }
        } while (state != State.CLOSED && goesOn(step, isInTurn));
        feed.pause();
        account.dropCredit();
        return step;
    }

    private boolean goesOn(Step step, boolean isInTurn) {
        return switch (step) {
            case STARTED -> true;
            case HALF_SENT -> isInTurn || !table.deltaLog().budget().isContested();
            case BEHIND -> isInTurn;
            default -> false;
        };
    }

    private void settle(@Nullable Lease lease) {
        isSettled = true;
        leaseOfWait = lease;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The next step meets the failure of the poll.
    private Machine.Alarm headAfter(LogHead seen) {
        CompletableFuture<LogHead> next = table.deltaLog().nextHead(seen, pace);
        next.whenComplete((head, failure) -> {
            if (!next.isCancelled()) {
                wake(() -> Threads.join(next));
            }
        });
        return () -> next.cancel(false);
    }

    /** Asking the limit costs nothing, and a step costs a call to storage. */
    private Machine.Alarm nextTurnUnderLimit() {
        return lane.after(LIMIT_LOOK_INTERVAL, () -> {
            synchronized (this) {
                if (byteLimit.mayStart()) {
                    wake();
                } else if (state == State.WAITING) {
                    wait.cancel();
                    wait = nextTurnUnderLimit();
                }
            }
        });
    }

    /** The credit lapses if the step does not start soon, since its store may hang. */
    private synchronized void credited(BatchLimit limit) {
        wait = lane.after(TURN, account::dropCredit);
        schedule(limit, table.deltaLog()::head);
    }

    private void failed(DeltafeedException failure, Lease lease) {
        letGo();
        if (state != State.CLOSED && lease.equals(context.ownership().leaseFor(table.name())) && !isBystander(lease)) {
            tracker.failed(failure);
        }
        Duration backoff = Backoff.after(failure, ++failures, Duration.ZERO);
        waitFor(() -> lane.after(backoff, this::wake));
    }

    /** Moving one table ends the lease of its whole partition. For the others that is a pause, unless it keeps happening. */
    private boolean isBystander(Lease lease) {
        if (lease.wasTakenAway() && leasesLost.size() <= LEASES_LOST_QUIETLY) {
            leasesLost.add(lease);
        }
        return lease.wasTakenAway() && leasesLost.size() <= LEASES_LOST_QUIETLY;
    }

    private synchronized void schedule(BatchLimit limit, Supplier<LogHead> head) {
        if (state == State.CLOSED) {
            letGo();
        } else {
            state = State.RUNNING;
            isSettled = false;
            lane.blocking(limit.splitsVersions() ? Workload.BACKLOG : Workload.SMALL)
                    .execute(() -> run(limit, head));
        }
    }

    /** @param begin arranges for this runner to be woken, and gives the way to call that off */
    private synchronized void waitFor(Supplier<Machine.Alarm> begin) {
        if (state == State.RUNNING) {
            state = State.WAITING;
            wait = begin.get();
        } else {
            schedule(BatchLimit.SMALL, table.deltaLog()::head);
        }
    }

    private void letGo() {
        feed.close();
        account.dropCredit();
    }
}
