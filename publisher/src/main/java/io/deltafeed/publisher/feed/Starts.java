package io.deltafeed.publisher.feed;

import io.deltafeed.actions.TableState;
import io.deltafeed.changes.Bound;
import io.deltafeed.changes.SharedHistory;
import io.deltafeed.config.StartFrom;
import io.deltafeed.core.Feed;
import io.deltafeed.log.Anchor;
import io.deltafeed.log.DeltaTable;
import io.deltafeed.log.SnapshotPin;
import io.deltafeed.publisher.checkpoint.Checkpoint;
import io.deltafeed.publisher.checkpoint.Origin;
import io.deltafeed.publisher.checkpoint.Target;
import java.util.function.Supplier;

/**
 * Turns {@code from} into a first checkpoint. A start that cannot be published is refused rather than pinned, so that
 * correcting the configuration is all that it takes.
 */
public final class Starts {
    private Starts() {}

    /** Asks for the target last, so that no topic is created for a table that cannot start */
    public static Checkpoint pin(PublishedTable table, StartFrom from, Supplier<Target> target) {
        DeltaTable log = table.log();
        long latest = log.latestVersion();
        boolean snapshot = from instanceof StartFrom.Snapshot;
        long start = firstVersion(table, from, latest);
        if (start != latest + 1 || start < table.config().startVersion()) {
            history(table).firstVersion(new Bound.Version(start));
        }
        long known = Math.min(start, latest);
        TableState state = log.stateAt(known);
        table.requirePublishable(known, state);

        SnapshotPin pin = snapshot ? log.snapshot(start).pin() : null;
        Anchor anchor = snapshot || start > latest ? Anchor.of(log.commit(latest), state) : before(log, start, state);
        Origin origin = new Origin(0, start, pin);
        return new Checkpoint(
                anchor.version(),
                snapshot ? 0L : null,
                anchor.tableId(),
                anchor.commit(),
                target.get(),
                origin,
                origin);
    }

    /** Where the table is now, under the settings of now. A version that was half published starts again. */
    public static Checkpoint repin(PublishedTable table, Checkpoint current, Supplier<Target> target) {
        DeltaTable log = table.log();
        current.anchor()
                .commitsFrom(log, current.nextVersion(), log.latestVersion())
                .close();
        boolean insideSnapshot = current.lines().snapshot() != null
                && current.nextVersion() == current.lines().start();
        Origin origin = insideSnapshot ? current.lines() : new Origin(0, current.nextVersion(), null);
        Long position = current.position() == null ? null : 0L;
        return new Checkpoint(
                current.version(), position, current.tableId(), current.commit(), target.get(), origin, origin);
    }

    private static long firstVersion(PublishedTable table, StartFrom from, long latest) {
        if (from instanceof StartFrom.Version given) {
            return given.version();
        } else if (from instanceof StartFrom.Timestamp given) {
            return history(table).firstVersion(new Bound.Time(given.time()));
        } else if (from instanceof StartFrom.Earliest) {
            return earliest(table, latest);
        }
        return from instanceof StartFrom.Latest ? latest + 1 : latest;
    }

    private static long earliest(PublishedTable table, long latest) {
        long floor = table.config().startVersion();
        if (table.publish().feed() == Feed.FILES || floor > latest) {
            return Math.max(floor, table.log().earliestVersion());
        }
        // With the feed off, the latest version is refused for that.
        return table.log().feedStart(floor).orElse(latest);
    }

    private static Anchor before(DeltaTable log, long start, TableState stateAtStart) {
        // Fails now if retention has left the start's state but not its commit.
        log.commit(start);
        return new Anchor(start - 1, stateAtStart.metadata().id(), null);
    }

    private static SharedHistory history(PublishedTable table) {
        return new SharedHistory(table.log(), table.config().startVersion());
    }
}
