package io.deltafeed.publisher.lines;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.log.Anchor;
import io.deltafeed.log.DeltaTable;
import io.deltafeed.publisher.status.Remedy;
import io.deltafeed.publisher.table.Checkpoint;
import io.deltafeed.publisher.table.PublishedTable;
import io.deltafeed.publisher.table.Target;
import java.util.Optional;

/** The checkpoints of a table whose lines are off, or have just been turned on again. Rows follow them all the same. */
public final class LineSwitch {
    private LineSwitch() {}

    /** Goes to the latest version at once, since nothing before it has to be written. */
    static Checkpoint whileOff(PublishedTable table, Checkpoint from, long latestVersion) {
        DeltaTable deltaLog = table.deltaLog();
        from.anchor().requireIn(deltaLog);
        Checkpoint off = from.linesOffSince() != null ? from : from.withLinesOffSince(from.nextVersion());
        if (latestVersion < from.nextVersion()) {
            return off;
        }
        try {
            return off.advancedTo(Anchor.at(deltaLog, latestVersion), null);
        } catch (DeltafeedException e) {
            if (e.isPassing() || latestVersion == from.nextVersion()) {
                throw e;
            }
            // The rows still get the good versions before a damaged one.
            return off.advancedTo(Anchor.at(deltaLog, from.nextVersion()), null);
        }
    }

    /** The lines begin anew, with the protocol and the metadata, since those may have changed unseen. */
    static Checkpoint turnedOn(PublishedTable table, Checkpoint from, TransactionLog kafka) {
        Target was = from.target();
        Target now = kafka.newTarget(table.name(), table.publish());
        boolean isSameTopic = was.topic().equals(now.topic()) && was.topicId().equals(now.topicId());
        Checkpoint on = LineStart.repin(table, from, () -> isSameTopic ? now.in(was.partition()) : now);
        return on.withOrigins(on.lines().withEpoch(from.lines().epoch() + 1), from.rows());
    }

    /** What the operator should know, if the setting {@code lines} differs from what the checkpoint was written under. */
    public static Optional<String> notice(PublishedTable table, Checkpoint checkpoint) {
        Long offSince = checkpoint.linesOffSince();
        if (!table.publish().lines() && offSince == null) {
            return Optional.of("Its lines are off from version " + checkpoint.nextVersion() + " on. The topic "
                    + checkpoint.target().topic()
                    + " keeps the earlier ones, with their statistics of every column, until you delete it.");
        } else if (table.publish().lines() && offSince != null && offSince < checkpoint.nextVersion()) {
            return Optional.of(
                    "Its lines are on again from version %d, and skip versions %d to %d. To publish those too, run: %s"
                            .formatted(
                                    checkpoint.nextVersion(),
                                    offSince,
                                    checkpoint.completeVersion(),
                                    Remedy.move(table.name(), offSince + " --only lines")));
        }
        return Optional.empty();
    }
}
