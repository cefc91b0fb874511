package io.deltafeed.publisher.rows.reading;

import io.deltafeed.actions.TableState;
import io.deltafeed.changes.LineSelection;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Sequence;
import io.deltafeed.log.Anchor;
import io.deltafeed.log.Commit;
import io.deltafeed.log.DeltaTable;
import io.deltafeed.publisher.feed.PublishedTable;
import io.deltafeed.publisher.rows.cursor.Cursor;
import io.deltafeed.rows.RowEvent;
import io.deltafeed.rows.RowPosition;
import io.deltafeed.rows.TableRows;
import io.deltafeed.rows.VersionRows;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Carries out one assignment, in turns. Between turns it holds nothing but a cursor. */
final class Reader {
    private static final Logger LOG = LoggerFactory.getLogger(Reader.class);
    private static final Duration QUICK_TURN = Duration.ofMillis(200);
    private static final Duration BACKLOG_TURN = Duration.ofSeconds(3);

    private final Assignment assignment;
    private final PublishedTable table;
    private final DeltaTable log;
    private final CursorGuard guard;
    private final Mailbox mailbox;
    private final Readers readers;
    private final TableRows rows;
    private boolean isBacklog;
    private long turnNanos;

    Reader(Assignment assignment, CursorGuard guard, Mailbox mailbox, Readers readers) {
        this.assignment = assignment;
        this.table = assignment.table();
        this.log = table.log();
        this.guard = guard;
        this.mailbox = mailbox;
        this.readers = readers;
        this.rows = new TableRows(
                log,
                table.config().name(),
                table.publish().feed(),
                assignment.rows(),
                readers.spill(),
                InstantSource.system());
    }

    void begin() {
        run(() -> {
            // The mailbox then stays open, until the topology reaches the checkpoint that counts.
            if (assignment.takeover().hasOverruled(table.name(), assignment.checkpoint())) {
                return false;
            }
            long latest = log.latestVersion();
            assignment.tracker().latest(latest);
            Cursor stored = assignment.cursor();
            Cursor start = guard.start(latest);
            if (stored == null && start.target() == null) {
                mailbox.put(new Batch(null, List.of(), 0, start));
            }
            return turn(new Batcher(stored, guard.check(start), guard, mailbox), latest);
        });
    }

    /** Runs a step, which says whether it completed the assignment. */
    private void run(BooleanSupplier step) {
        try {
            if (!mailbox.isClosed() && step.getAsBoolean()) {
                mailbox.end(null);
            }
        } catch (CancellationException | RejectedExecutionException noLongerWanted) {
            mailbox.end(ErrorCode.KAFKA_UNAVAILABLE.error("Reading was abandoned.", noLongerWanted));
        } catch (DeltafeedException e) {
            mailbox.end(e);
        } catch (RuntimeException | Error e) {
            LOG.error("Unexpected failure in the rows of {}", table.name(), e);
            mailbox.end(ErrorCode.UNEXPECTED.error(
                    "deltafeed failed with " + e.getClass().getName() + ". Please report that, with the log.", e));
        }
    }

    private boolean turn(Batcher batcher, long latest) {
        turnNanos = System.nanoTime();
        try {
            if (readVersions(batcher, latest)) {
                return true;
            }
        } finally {
            // The events before a failure are good, and with them out the next attempt meets the failure first.
            batcher.sendIfMoved();
        }
        isBacklog = true;
        readers.queueBacklog(() -> run(() -> turn(batcher, log.latestVersion())));
        return false;
    }

    private boolean readVersions(Batcher batcher, long latest) {
        Cursor from = batcher.reached();
        long goal = assignment.checkpoint().completeVersion();
        if (from.nextVersion() > goal) {
            return true;
        }
        if (latest < goal) {
            // It names the replacement.
            assignment.checkpoint().anchor().commitsFrom(log, goal, latest).close();
        }
        try (Sequence<Commit> commits = from.anchor().commitsFrom(log, from.nextVersion(), goal)) {
            TableState state = null;
            for (Commit commit = commits.next(); commit != null; commit = commits.next()) {
                assignment.tracker().oldestUnpublished(commit.timestampMillis());
                state = state == null ? log.stateAt(commit.version()) : commit.applyTo(state);
                if (!readVersion(batcher, commit, state) || (commit.version() < goal && isTurnOver())) {
                    return false;
                }
            }
        }
        return true;
    }

    private boolean readVersion(Batcher batcher, Commit commit, TableState state) {
        Cursor from = batcher.reached();
        Anchor anchor = Anchor.of(commit, state);
        VersionRows version;
        if (from.snapshot() != null) {
            version = rows.of(log.snapshot(from.snapshot()));
        } else {
            new LineSelection(table.publish().feed(), table.publish().format(), true, true)
                    .requireFeedOn(commit.version(), state, "");
            version = rows.of(commit, state);
        }
        if (version.isLongStep()) {
            if (!isBacklog) {
                return false;
            }
            // Even if empty: it tells the topology that all is well.
            batcher.send();
        }
        RowPosition position = Objects.requireNonNullElse(from.position(), RowPosition.START);
        try (Sequence<RowEvent> events = version.from(position, mailbox::isClosed)) {
            for (RowEvent event = events.next(); event != null; event = events.next()) {
                // A version that was paired keeps its thread, since resuming would pair it again.
                if (batcher.add(anchor, event) && !event.next().byKey() && isTurnOver()) {
                    return false;
                }
            }
        }
        batcher.finish(anchor);
        return true;
    }

    private boolean isTurnOver() {
        long nanos = System.nanoTime() - turnNanos;
        return isBacklog
                ? nanos > BACKLOG_TURN.toNanos() && readers.isAnotherBacklogWaiting()
                : nanos > QUICK_TURN.toNanos();
    }
}
