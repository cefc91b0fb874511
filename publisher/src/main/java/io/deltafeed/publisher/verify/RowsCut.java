package io.deltafeed.publisher.verify;

import static java.util.Objects.requireNonNull;

import io.deltafeed.publisher.table.Checkpoint;
import io.deltafeed.publisher.table.Coverage;
import io.deltafeed.publisher.table.Cursor;
import io.deltafeed.publisher.table.Origin;
import io.deltafeed.publisher.table.PositionGuard;
import io.deltafeed.publisher.table.PublishedTable;
import io.deltafeed.publisher.table.RowTarget;
import io.deltafeed.rows.RowPosition;

/** The positions at which a rows topic is compared. The cursor is at the end of a version, or inside that version's changes. */
record RowsCut(Checkpoint checkpoint, Cursor cursor, RowTarget target) {

    /** Fails unless the topic is meant to equal the table now, under the present settings. */
    static RowsCut now(PublishedTable table, Positions positions) {
        Cursor cursor = positions.cursor();
        Checkpoint checkpoint = positions.checkpoint();
        if (cursor.isMovedBy(checkpoint.rows())) {
            throw new Unsettled("The rows have been moved, and have not started again yet.");
        }
        Cursor checked = PositionGuard.ofRows(table, cursor).checkSettings(cursor, checkpoint);
        Coverage coverage = checked.coverage();
        RowPosition position = cursor.position();
        if (cursor.snapshot() != null) {
            throw new Unsettled("The snapshot of version " + cursor.nextVersion() + " is not finished.");
        } else if (table.heals() && coverage != null && coverage.isHealable()) {
            throw new Unsettled(coverage.cause() + ", and the topic has not healed yet.");
        } else if (position != null && position.dependsOnColumns()) {
            throw new Unsettled("The rows are in the middle of a key that has several rows.");
        } else if (position == null && cursor.anchor().commit() == null) {
            throw Positions.notPublished();
        }
        return new RowsCut(checkpoint, cursor, requireNonNull(checked.target()));
    }

    /** The last version that is published whole. */
    long version() {
        return cursor.completeVersion();
    }

    /** The last version that is published in whole or in part. */
    long lastVersion() {
        return cursor.anchor().version();
    }

    boolean isInsideAVersion() {
        return cursor.position() != null;
    }

    Origin origin() {
        return checkpoint.rows();
    }

    /** Whether the topic has this version from before a move back, and is about to get it again. */
    boolean willRepeat(long version) {
        return cursor.epoch() > 0 && version > lastVersion() && version <= checkpoint.version();
    }

    /** Fails unless the rows have simply gone on from the earlier cut. */
    void requireSameRunAs(RowsCut earlier) {
        if (cursor.epoch() != earlier.cursor.epoch()
                || !target.equals(earlier.target)
                || !cursor.anchor().tableId().equals(earlier.cursor.anchor().tableId())) {
            throw new Unsettled("The rows were moved, or their settings changed, while the topic was being read.");
        }
    }
}
