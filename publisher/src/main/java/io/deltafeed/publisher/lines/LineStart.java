package io.deltafeed.publisher.lines;

import static java.util.Objects.requireNonNullElse;

import io.deltafeed.actions.TableState;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.log.Anchor;
import io.deltafeed.log.DeltaTable;
import io.deltafeed.log.Start;
import io.deltafeed.log.StartPoint;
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
    public static Checkpoint pin(PublishedTable table, Start from, Supplier<Target> target) {
        DeltaTable deltaLog = table.deltaLog();
        StartPoint start = table.versions().find(from, table.publish().feed());
        long known = start.knownVersion();
        TableState state = table.requirePublishable(known);
        if (table.publish().lines()) {
            var unused = table.newFileFilter().at(known, state.metadata());
        }
        // This fails now if retention has left the start's state but not its commit.
        deltaLog.commit(known);
        Anchor anchor = start.anchorIn(deltaLog);
        Origin origin = new Origin(0, start.version(), start.pinIn(deltaLog));
        Origin ofRows = start.lacksHistory()
                ? new Origin(0, start.version(), start.forRows().pinIn(deltaLog))
                : origin;
        return new Checkpoint(
                anchor.version(),
                start.isSnapshot() ? 0L : null,
                anchor.tableId(),
                anchor.commit(),
                target.get(),
                origin,
                ofRows,
                null,
                table.publish().lines() ? null : start.version());
    }

    /** A checkpoint at the same version, with the present settings. A version that was half published starts again. */
    public static Checkpoint repin(PublishedTable table, Checkpoint current, Supplier<Target> target) {
        current.anchor().requireIn(table.deltaLog());
        boolean insideSnapshot = current.lines().snapshot() != null
                && current.nextVersion() == current.lines().start();
        Origin origin = insideSnapshot ? current.lines() : new Origin(0, current.nextVersion(), null);
        Long position = current.position() == null ? null : 0L;
        Long offSince =
                table.publish().lines() ? null : requireNonNullElse(current.linesOffSince(), current.nextVersion());
        return new Checkpoint(
                current.version(),
                position,
                current.tableId(),
                current.commit(),
                target.get(),
                origin,
                origin,
                null,
                offSince);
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
}
