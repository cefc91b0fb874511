package io.deltafeed.publisher.lines;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.log.LogHead;
import io.deltafeed.publisher.lines.LineFeed.Step;
import io.deltafeed.publisher.status.Part;
import io.deltafeed.publisher.status.StatusBoard;
import io.deltafeed.publisher.status.Tracker;
import io.deltafeed.publisher.table.PublishedTable;
import io.deltafeed.runtime.Backoff;
import io.deltafeed.runtime.Lane;
import io.deltafeed.runtime.Machine;
import io.deltafeed.runtime.MemoryBudget;
import io.deltafeed.runtime.Reservation;
import io.deltafeed.runtime.Shortage;
import io.deltafeed.runtime.Workload;
import io.deltafeed.storage.TableFiles;
import java.time.Clock;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides when one table's lines take their next step. It has no thread of its own.
 *
 * <pre>
 * after                      next
 * ADVANCED                   at once, as small work
 * BEHIND, NEEDS_ROOM         at once, as a backlog, which takes turns with the others of its store
 * INSIDE_VERSION             at once, in the same turn, so that few large versions are open together
 * IDLE                       when the log changes, or after the poll interval
 * AWAITS_START               when its location's first listing is known
 * a shortage of memory       when the budget gives a credit
 * a failure                  after a back-off, or with a new lease
 * finding no lease           when ownership changes
 * </pre>
 */
final class LineRunner {
    private static final Logger LOG = LoggerFactory.getLogger(LineRunner.class);

    /** How long a table that is behind goes on before others have their turn. Each turn lists its log anew. */
    private static final Duration TURN = Duration.ofSeconds(2);

    private static final int LEASES_LOST_QUIETLY = 5;

    /** What all runners of a process share. */
    record Context(
            Ownership ownership,
            StatusBoard board,
            FirstListings listings,
            Function<String, List<LineRunner>> runnersAt,
            Consumer<Error> onFatal) {}

    private final PublishedTable table;
    private final Context context;
    private final Pace pace;
    private final Lane lane;
    private final MemoryBudget.Account account;
    private final Tracker tracker;

    // Used only while running, so by one thread at a time.
    private final LineFeed feed;
    private TableFiles.@Nullable Watch watch;
    private long advancedNanos;
    private long listedNanos;
    private int failures;

    /** The leases that have been taken away since the last step that succeeded. */
    private final Set<Lease> leasesLost = new HashSet<>();

    // Guarded by this.
    private boolean running;
    private boolean wokenWhileRunning;
    private Machine.@Nullable Alarm alarm;

    private @Nullable LogHead idleAt;
    private volatile boolean closed;

    LineRunner(PublishedTable table, Context context, Pace pace) {
        this.table = table;
        this.context = context;
        this.pace = pace;
        this.lane = table.deltaLog().lane();
        this.advancedNanos = lane.nanoTime();
        this.account = table.deltaLog().budget().newAccount();
        this.tracker = context.board().track(table.name(), Part.LINES, table.deltaLog());
        this.feed = new LineFeed(table, () -> context.listings().startOf(table), tracker, Clock.systemUTC());
    }

    PublishedTable table() {
        return table;
    }

    void wake() {
        start(() -> proceed(BatchLimit.SMALL));
    }

    private void poll() {
        start(() -> lane.errands(Workload.SMALL).execute(() -> run(BatchLimit.SMALL, true)));
    }

    private synchronized void start(Runnable work) {
        if (running) {
            wokenWhileRunning = true;
        } else if (!closed) {
            running = true;
            idleAt = null;
            cancelAlarm();
            work.run();
        }
    }

    /** A step under way may still commit. That is safe beside a successor: a lease takes a batch only from its checkpoint. */
    synchronized void close() {
        closed = true;
        cancelAlarm();
        context.board().forget(tracker);
        if (!running) {
            letGo();
        }
    }

    /** @param isPoll whether only time has passed since the last step found nothing to do */
    private void run(BatchLimit limit, boolean isPoll) {
        cancelAlarm();
        Lease lease = closed ? null : context.ownership().leaseFor(table.name());
        if (lease == null) {
            letGo();
            tracker.released();
            rest(null, this::wake);
            return;
        }
        try {
            // The watch starts before the step, so that no commit falls between the step's listing and the watch.
            watch = watch != null ? watch : table.deltaLog().watch(this::wake).orElse(null);
            switch (isPoll && seemsSettled(lease) ? Step.IDLE : steps(lease, limit)) {
                case IDLE -> restAt(feed.settledHead(), pace.afterQuiet(since(advancedNanos)));
                case AWAITS_START -> rest(null, this::wake);
                case ADVANCED -> proceed(BatchLimit.SMALL);
                case BEHIND, NEEDS_ROOM, INSIDE_VERSION -> proceed(BatchLimit.LARGE);
            }
        } catch (Shortage shortage) {
            feed.pause();
            account.askForCredit(
                    shortage.refusedBytes(),
                    shortage.refusedBytes(),
                    () -> lane.computing(Workload.SMALL).execute(() -> credited(limit)));
        } catch (DeltafeedException e) {
            failed(e, lease);
        } catch (RuntimeException e) {
            if (failures == 0) {
                LOG.error("Unexpected failure in {}", table.name(), e);
            }
            failed(DeltafeedException.unexpected(e), lease);
        } catch (Error e) {
            context.onFatal().accept(e);
        }
    }

    /** A watched folder is on a local disk, where a listing costs nothing. So only other tables skip their listing. */
    private boolean seemsSettled(Lease lease) {
        return watch == null
                && !pace.needsListing(since(advancedNanos), since(listedNanos))
                && feed.seemsSettled(lease);
    }

    private Duration since(long nanos) {
        return Duration.ofNanos(lane.nanoTime() - nanos);
    }

    private Step steps(Lease lease, BatchLimit limit) {
        listedNanos = lane.nanoTime();
        long turnEndNanos = lane.nanoTime() + (limit.splitsVersions() ? TURN.toNanos() : 0);
        Step step;
        boolean isInTurn;
        do {
            // It is decided before the step, so that a batch is read ahead only if it will be used.
            isInTurn = lane.nanoTime() - turnEndNanos < 0;
            try (Reservation batch = account.newReservation()) {
                step = feed.step(lease, limit, batch, isInTurn ? lane.errands(Workload.BACKLOG) : null);
            }
            if (step != Step.NEEDS_ROOM) {
                failures = 0;
                leasesLost.clear();
                tracker.healthy();
                advancedNanos = step == Step.IDLE ? advancedNanos : lane.nanoTime();
            }
        } while (!closed && goesOn(step, isInTurn));
        feed.pause();
        account.dropCredit();
        return step;
    }

    private boolean goesOn(Step step, boolean isInTurn) {
        return step == Step.INSIDE_VERSION
                ? isInTurn || !table.deltaLog().budget().isContested()
                : step == Step.BEHIND && isInTurn;
    }

    /** The credit lapses if the step does not start soon, since its store may hang. */
    private synchronized void credited(BatchLimit limit) {
        alarm = lane.after(TURN, account::dropCredit);
        proceed(limit);
    }

    private void failed(DeltafeedException failure, Lease lease) {
        // This also ends the watch. New commits must not cut a back-off short, and a table that is created again has a
        // new folder.
        letGo();
        if (!closed && lease.equals(context.ownership().leaseFor(table.name())) && !isBystander(lease)) {
            tracker.failed(failure);
        }
        rest(Backoff.after(failure, ++failures, Duration.ZERO), this::wake);
    }

    /** Moving one table ends the lease of its whole partition. For the others that is a pause, unless it keeps happening. */
    private boolean isBystander(Lease lease) {
        if (!lease.wasTakenAway()) {
            return false;
        }
        if (leasesLost.size() <= LEASES_LOST_QUIETLY) {
            leasesLost.add(lease);
        }
        return leasesLost.size() <= LEASES_LOST_QUIETLY;
    }

    private synchronized void proceed(BatchLimit limit) {
        wokenWhileRunning = false;
        if (closed) {
            letGo();
        } else {
            lane.errands(limit.splitsVersions() ? Workload.BACKLOG : Workload.SMALL)
                    .execute(() -> run(limit, false));
        }
    }

    private void restAt(LogHead head, Duration delay) {
        synchronized (this) {
            rest(delay, this::poll);
            idleAt = running ? null : head;
        }
        context.runnersAt().apply(table.config().location()).stream()
                .filter(twin -> !twin.equals(this))
                .forEach(twin -> twin.polledByTwin(head, delay));
    }

    /** Two entries with one location share their polls. While the twin's polls find nothing new, this runner does not poll. */
    private synchronized void polledByTwin(LogHead head, Duration twinsDelay) {
        if (closed || idleAt == null) {
            return;
        }
        if (idleAt.equals(head)) {
            cancelAlarm();
            alarm = lane.after(twinsDelay.multipliedBy(2).plus(TURN), this::wake);
        } else {
            wake();
        }
    }

    /** @param delay null to rest until woken */
    private synchronized void rest(@Nullable Duration delay, Runnable then) {
        if (wokenWhileRunning || closed) {
            proceed(BatchLimit.SMALL);
            return;
        }
        running = false;
        alarm = delay == null ? null : lane.after(delay, then);
    }

    private synchronized void cancelAlarm() {
        if (alarm != null) {
            alarm.cancel();
        }
    }

    private void letGo() {
        feed.close();
        account.dropCredit();
        if (watch != null) {
            watch.close();
            watch = null;
        }
    }
}
