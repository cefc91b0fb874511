package io.deltafeed.publisher.admin;

import static java.util.Objects.requireNonNull;

import io.deltafeed.log.Bound;
import io.deltafeed.log.Start;
import io.deltafeed.publisher.kafka.Cluster;
import io.deltafeed.publisher.lines.LineStart;
import io.deltafeed.publisher.table.Checkpoint;
import io.deltafeed.publisher.table.Cursor;
import io.deltafeed.publisher.table.PositionGuard;
import io.deltafeed.publisher.table.PublishedTable;
import io.deltafeed.publisher.table.RowTarget;
import io.deltafeed.publisher.table.Target;
import java.util.Optional;

/**
 * Makes the checks that a publisher makes before it goes on from a stored position, without publishing. Each method fails
 * as the publisher would stop, and waits for storage and for Kafka.
 */
record PositionCheck(Cluster cluster, PublishedTable table) {

    void ofLines(Checkpoint checkpoint, int checkpointPartitions) {
        PositionGuard guard = PositionGuard.ofLines(table);
        guard.checkSettings(checkpoint, checkpointPartitions);
        long latest = table.deltaLog().latestVersion();
        checkpoint.anchor().requireIn(table.deltaLog());
        if (table.publish().lines() && checkpoint.linesOffSince() == null) {
            guard.checkTopic(
                    checkpoint.target(),
                    cluster.topics().find(checkpoint.target().topic()));
            long next = checkpoint.nextVersion();
            if (next <= latest) {
                table.requirePublishable(next);
            }
        }
    }

    /** Rows that have no cursor yet, or have been moved, start under the settings of now. */
    void ofRows(Checkpoint checkpoint, Optional<Cursor> stored) {
        stored.filter(cursor -> !cursor.isMovedBy(checkpoint.rows())).ifPresent(cursor -> {
            PositionGuard guard = PositionGuard.ofRows(table, cursor);
            RowTarget target =
                    requireNonNull(guard.checkSettings(cursor, checkpoint).target());
            guard.checkTopic(target, cluster.topics().find(target.topic()));
        });
    }

    /** For a table without a checkpoint. Only a start that the operator has chosen can be one that does not work. */
    void ofStart() {
        Start from = table.publish().from();
        if (from instanceof Bound) {
            var unused = firstCheckpoint(from);
        }
    }

    /** The checkpoint that a table without one would get. */
    Checkpoint firstCheckpoint(Start from) {
        return LineStart.pin(table, from, () -> Target.withoutTopic(table.publish(), 0));
    }
}
