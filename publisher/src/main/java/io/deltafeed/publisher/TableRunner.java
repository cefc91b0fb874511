package io.deltafeed.publisher;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.publisher.feed.BatchLimit;
import io.deltafeed.publisher.feed.Lease;
import io.deltafeed.publisher.feed.PublishedTable;
import io.deltafeed.publisher.feed.TableFeed;
import io.deltafeed.publisher.feed.TableFeed.Step;
import io.deltafeed.publisher.status.Part;
import io.deltafeed.publisher.status.StatusBoard;
import io.deltafeed.publisher.status.Tracker;
import io.deltafeed.storage.TableFiles;
import java.time.Clock;
import java.time.Duration;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides when and on which thread one table takes its next step. It has no thread of its own.
 *
 * <pre>
 * after                      next
 * ADVANCED                   at once, on a quick thread
 * BEHIND, NEEDS_ROOM         at once, at the end of the backlog threads' queue; in a turn there, on the same thread
 * INSIDE_VERSION             at once, on the same thread, so that few large versions are open together
 * IDLE                       when the log changes, or after the poll interval
 * a failure                  after a back-off, or with a new lease
 * finding no lease           when ownership changes
 * </pre>
 */
final class TableRunner {
    private static final Logger LOG = LoggerFactory.getLogger(TableRunner.class);

    /** How long a table that is behind keeps a backlog thread. Each turn lists its log anew. */
    private static final Duration TURN = Duration.ofSeconds(2);

    /** What all runners of a process share. */
    record Context(Ownership ownership, Workers workers, StatusBoard board, Consumer<Error> onFatal) {}

    private final PublishedTable table;
    private final Context context;
    private final Pace pace;
    private final Workers.Lane lane;
    private final Tracker tracker;

    // Used only while running, so by one thread at a time.
    private final TableFeed feed;
    private TableFiles.@Nullable Watch watch;
    private long advancedNanos = System.nanoTime();
    private int failures;

    // Guarded by this.
    private boolean running;
    private boolean wokenWhileRunning;
    private @Nullable Future<?> alarm;

    private volatile boolean closed;

    TableRunner(PublishedTable table, Context context, Pace pace) {
        this.table = table;
        this.context = context;
        this.pace = pace;
        this.lane = context.workers().laneFor(table.log().files());
        this.tracker =
                context.board().track(table.name(), Part.LINES, table.publish().topic());
        this.feed = new TableFeed(table, tracker, Clock.systemUTC());
    }

    PublishedTable table() {
        return table;
    }

    synchronized void wake() {
        if (running) {
            wokenWhileRunning = true;
        } else if (!closed) {
            running = true;
            cancelAlarm();
            proceed(BatchLimit.SMALL);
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

    private void run(BatchLimit limit) {
        Lease lease = closed ? null : context.ownership().leaseFor(table.name());
        if (lease == null) {
            letGo();
            tracker.released();
            rest(null);
            return;
        }
        try {
            // Before the step, so that no commit falls between its listing and the watch.
            watch = watch != null ? watch : table.log().watch(this::wake).orElse(null);
            switch (steps(lease, limit)) {
                case IDLE -> rest(pace.afterQuiet(Duration.ofNanos(System.nanoTime() - advancedNanos)));
                case ADVANCED -> proceed(BatchLimit.SMALL);
                case BEHIND, NEEDS_ROOM, INSIDE_VERSION -> proceed(BatchLimit.LARGE);
            }
        } catch (DeltafeedException e) {
            failed(e, lease);
        } catch (RuntimeException e) {
            if (failures == 0) {
                LOG.error("Unexpected failure in {}", table.name(), e);
            }
            failed(
                    ErrorCode.UNEXPECTED.error(
                            "deltafeed failed with " + e.getClass().getName() + ". Please report that, with the log.",
                            e),
                    lease);
        } catch (Error e) {
            context.onFatal().accept(e);
        }
    }

    private Step steps(Lease lease, BatchLimit limit) {
        long turnEnd = System.nanoTime() + (limit.splitsVersions() ? TURN.toNanos() : 0);
        Step step;
        do {
            step = feed.step(lease, limit);
            if (step != Step.NEEDS_ROOM) {
                failures = 0;
                tracker.healthy();
                advancedNanos = step == Step.IDLE ? advancedNanos : System.nanoTime();
            }
        } while (!closed && (step == Step.INSIDE_VERSION || (step == Step.BEHIND && System.nanoTime() < turnEnd)));
        feed.pause();
        return step;
    }

    private void failed(DeltafeedException failure, Lease lease) {
        // That ends the watch too: commits do not hurry a back-off, and a table created again has a new folder.
        letGo();
        if (!closed && lease.equals(context.ownership().leaseFor(table.name()))) {
            tracker.failed(failure);
        }
        rest(pace.afterFailures(++failures, failure.isPassing()));
    }

    private synchronized void proceed(BatchLimit limit) {
        wokenWhileRunning = false;
        if (closed) {
            letGo();
        } else {
            (limit.splitsVersions() ? lane.backlog() : lane.quick()).execute(() -> run(limit));
        }
    }

    /** @param delay null to rest until woken */
    private synchronized void rest(@Nullable Duration delay) {
        if (wokenWhileRunning || closed) {
            proceed(BatchLimit.SMALL);
            return;
        }
        running = false;
        alarm = delay == null ? null : context.workers().after(delay, this::wake);
    }

    private void cancelAlarm() {
        if (alarm != null) {
            alarm.cancel(false);
        }
    }

    private void letGo() {
        feed.close();
        if (watch != null) {
            watch.close();
            watch = null;
        }
    }
}
