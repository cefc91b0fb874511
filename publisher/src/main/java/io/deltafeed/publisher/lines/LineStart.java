package io.deltafeed.publisher.lines;

import static java.util.Objects.requireNonNullElse;

import io.deltafeed.actions.TableState;
import io.deltafeed.changes.SharedHistory;
import io.deltafeed.config.StartFrom;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.log.Anchor;
import io.deltafeed.log.DeltaTable;
import io.deltafeed.log.SnapshotPin;
import io.deltafeed.publisher.status.Remedy;
import io.deltafeed.publisher.table.Checkpoint;
import io.deltafeed.publisher.table.Origin;
import io.deltafeed.publisher.table.PositionGuard;
import io.deltafeed.publisher.table.PublishedTable;
import io.deltafeed.publisher.table.Target;
import java.util.function.Supplier;

/**
 * Turns {@code from} into a first checkpoint. A start that cannot be published is refused rather than pinned, so that
 * correcting the configuration is all that it takes.
 */
public final class LineStart {
    private LineStart() {}

    /** Asks for the target last, so that no topic is created for a table that cannot start. */
    public static Checkpoint pin(PublishedTable table, StartFrom from, Supplier<Target> target) {
        DeltaTable deltaLog = table.deltaLog();
        long latest = deltaLog.latestVersion();
        boolean snapshot = from instanceof StartFrom.Snapshot;
        SharedHistory history = new SharedHistory(deltaLog, table.config().startVersion());
        long start = history.firstVersion(from, table.publish().feed(), latest);
        long known = Math.min(start, latest);
        TableState state = deltaLog.stateAt(known);
        table.requirePublishable(known, state);
        if (table.publish().lines()) {
            var unused = table.newFileFilter().at(known, state.metadata());
        }

        SnapshotPin pin = snapshot ? deltaLog.snapshot(start).pin() : null;
        Anchor anchor =
                snapshot || start > latest ? Anchor.of(deltaLog.commit(latest), state) : before(deltaLog, start, state);
        Origin origin = new Origin(0, start, pin);
        Origin ofRows = from instanceof StartFrom.Earliest
                        && history.needsSnapshotAt(start, table.publish().feed())
                ? new Origin(0, start, deltaLog.snapshot(start).pin())
                : origin;
        return new Checkpoint(
                        anchor.version(),
                        snapshot ? 0L : null,
                        anchor.tableId(),
                        anchor.commit(),
                        target.get(),
                        origin,
                        ofRows)
                .withLinesOffSince(table.publish().lines() ? null : start);
    }

    /** A checkpoint at the same version, with the present settings. A version that was half published starts again. */
    public static Checkpoint repin(PublishedTable table, Checkpoint current, Supplier<Target> target) {
        DeltaTable deltaLog = table.deltaLog();
        current.anchor().requireIn(deltaLog, deltaLog.latestVersion());
        boolean insideSnapshot = current.lines().snapshot() != null
                && current.nextVersion() == current.lines().start();
        Origin origin = insideSnapshot ? current.lines() : new Origin(0, current.nextVersion(), null);
        Long position = current.position() == null ? null : 0L;
        return new Checkpoint(
                        current.version(), position, current.tableId(), current.commit(), target.get(), origin, origin)
                .withLinesOffSince(
                        table.publish().lines()
                                ? null
                                : requireNonNullElse(current.linesOffSince(), current.nextVersion()));
    }

    /** Where a table without a checkpoint goes. It must be one that has never been published. */
    static Target newTarget(PublishedTable table, TransactionLog kafka) {
        PositionGuard guard = PositionGuard.ofLines(table);
        if (kafka.holdsCheckpointElsewhere(table.name())) {
            throw guard.changed(
                    "The checkpoint topic has gained partitions, and the table's checkpoint is in another one.");
        }
        Target target = kafka.newTarget(table.name(), table.publish());
        if (table.publish().lines()
                && kafka.holdsLines(guard.checkTopic(target, kafka.topic(target.topic())), table.name())) {
            throw ErrorCode.POSITION_UNSAFE.error("The topic " + target.topic()
                    + " holds records of this table, but there is no checkpoint that says how far they go. "
                    + Remedy.afterLastRecord(table.name()));
        }
        return target;
    }

    private static Anchor before(DeltaTable deltaLog, long start, TableState stateAtStart) {
        // Fails now if retention has left the start's state but not its commit.
        deltaLog.commit(start);
        return Anchor.before(start, stateAtStart);
    }
}
