package io.deltafeed.publisher.rows;

import io.deltafeed.actions.TableState;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.log.Anchor;
import io.deltafeed.log.DeltaTable;
import io.deltafeed.publisher.kafka.TopicInfo;
import io.deltafeed.publisher.table.Checkpoint;
import io.deltafeed.publisher.table.Convergence;
import io.deltafeed.publisher.table.Cursor;
import io.deltafeed.publisher.table.Origin;
import io.deltafeed.publisher.table.PublishedTable;
import io.deltafeed.publisher.table.RowTarget;
import io.deltafeed.rows.RowPosition;
import io.deltafeed.rows.RowSchemas;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Gives the cursor from which a table's rows go on under a checkpoint. It waits for storage and for Kafka. */
record RowStart(PublishedTable table, Checkpoint checkpoint, long latestVersion, Takeover kafka) {
    /** The stored cursor, or a new one if there is none or the rows have been moved. */
    Cursor cursor(@Nullable Cursor stored) {
        Origin origin = checkpoint.rows();
        if (stored != null && !stored.isMovedBy(origin)) {
            return stored.withCoverage(Coverages.of(table, stored, origin));
        }
        Anchor anchor = anchor(origin);
        TopicInfo topic = kafka.ensureTopic(table.rows());
        if (stored == null && kafka.holdsEvents(topic, table.name())) {
            return Cursor.lost(origin.epoch());
        }
        return at(origin, anchor, topic, stored, false);
    }

    /**
     * At a snapshot of the latest version. It throws the cause if the rows are in a snapshot that another would not mend,
     * or a table that lacks a live file would be sent again and again.
     */
    Cursor recovery(@Nullable Cursor stored, DeltafeedException cause) {
        Cursor current = stored == null || stored.isMovedBy(checkpoint.rows()) ? null : stored;
        if (current != null
                && current.convergence() != null
                && cause.code() == ErrorCode.FILE_MISSING
                && (current.convergence().isRecovery() || current.nextVersion() == latestVersion)) {
            throw cause;
        }
        Origin origin = new Origin(
                checkpoint.rows().epoch(),
                latestVersion,
                table.deltaLog().snapshot(latestVersion).pin());
        if (current != null && Objects.equals(current.snapshot(), origin.snapshot())) {
            throw cause;
        }
        return at(origin, anchor(origin), kafka.ensureTopic(table.rows()), stored, true);
    }

    private Cursor at(Origin origin, Anchor anchor, TopicInfo topic, @Nullable Cursor before, boolean isRecovery) {
        RowTarget target = RowTarget.of(table, topic.id(), topic.partitions());
        boolean isSnapshot = origin.snapshot() != null;
        boolean isKeyed = !target.keys().isEmpty();
        return new Cursor(
                origin.epoch(),
                anchor,
                isSnapshot ? RowPosition.START : null,
                origin.snapshot(),
                target,
                isKeyed && isSnapshot ? new Convergence(kafka.endOffsets(topic), 0, isRecovery) : null,
                isKeyed ? Coverages.afterStart(table, origin, before, target) : null);
    }

    private Anchor anchor(Origin origin) {
        DeltaTable deltaLog = table.deltaLog();
        // The origin is a version of the table whose lines were published, so this must still be that table.
        checkpoint.anchor().requireIn(deltaLog, latestVersion);
        long known = Math.min(origin.start(), latestVersion);
        TableState state = deltaLog.stateAt(known);
        // This comes before anything is pinned, so that correcting a misspelt name is all that it takes.
        RowSchemas.check(deltaLog, table.rowOptions(), known);
        return origin.snapshot() != null || origin.start() > latestVersion
                ? Anchor.of(deltaLog.commit(known), state)
                : Anchor.before(origin.start(), state);
    }
}
