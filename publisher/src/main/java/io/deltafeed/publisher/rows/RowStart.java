package io.deltafeed.publisher.rows;

import io.deltafeed.actions.TableState;
import io.deltafeed.log.Anchor;
import io.deltafeed.log.DeltaTable;
import io.deltafeed.publisher.kafka.TopicInfo;
import io.deltafeed.publisher.status.Remedy;
import io.deltafeed.publisher.table.Checkpoint;
import io.deltafeed.publisher.table.Cursor;
import io.deltafeed.publisher.table.Origin;
import io.deltafeed.publisher.table.PublishedTable;
import io.deltafeed.publisher.table.RowTarget;
import io.deltafeed.rows.RowPosition;
import io.deltafeed.rows.TableRows;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Turns the origin in a checkpoint into a first cursor. It waits for storage and for Kafka. */
final class RowStart {
    private static final Logger LOG = LoggerFactory.getLogger(RowStart.class);

    private RowStart() {}

    /** The stored cursor, or a new one if there is none or the rows have been moved. */
    static Cursor cursor(
            PublishedTable table, @Nullable Cursor stored, Checkpoint checkpoint, long latestVersion, Takeover kafka) {
        Origin origin = checkpoint.rows();
        if (stored != null && !stored.isMovedBy(origin)) {
            return stored;
        }
        Anchor anchor = anchor(table, checkpoint, latestVersion);
        TopicInfo topic = kafka.ensureTopic(table.rows());
        if (stored == null && kafka.holdsEvents(topic, table.name())) {
            return Cursor.lost(origin.epoch());
        }
        if (!table.rows().keys().isEmpty() && !topic.isCompacted()) {
            LOG.warn(
                    "The topic {} is not compacted, so it will not mirror {} for longer than its retention. To change that, run: {}",
                    topic.name(),
                    table.name(),
                    Remedy.alterTopic(topic.name(), "cleanup.policy=compact"));
        }
        RowPosition position = origin.snapshot() == null ? null : RowPosition.START;
        return new Cursor(
                origin.epoch(),
                anchor,
                position,
                origin.snapshot(),
                RowTarget.of(table, topic.id(), topic.partitions()));
    }

    private static Anchor anchor(PublishedTable table, Checkpoint checkpoint, long latestVersion) {
        DeltaTable deltaLog = table.deltaLog();
        Origin origin = checkpoint.rows();
        // The origin is a version of the table whose lines were published, so this must still be that table.
        checkpoint.anchor().requireIn(deltaLog, latestVersion);
        long known = Math.min(origin.start(), latestVersion);
        TableState state = deltaLog.stateAt(known);
        // This comes before anything is pinned, so that correcting a misspelt key is all that it takes.
        List<String> absent = TableRows.check(table.config().name(), table.rows(), state.metadata());
        if (!absent.isEmpty()) {
            LOG.warn("{} has none of the columns {} in rows.columns at version {}", table.name(), absent, known);
        }
        return origin.snapshot() != null || origin.start() > latestVersion
                ? Anchor.of(deltaLog.commit(known), state)
                : Anchor.before(origin.start(), state);
    }
}
