package io.deltafeed.publisher.rows;

import io.deltafeed.publisher.kafka.Cluster;
import io.deltafeed.publisher.kafka.TopicInfo;
import io.deltafeed.publisher.status.Gap;
import io.deltafeed.publisher.status.Remedy;
import io.deltafeed.publisher.table.Checkpoint;
import io.deltafeed.publisher.table.Coverage;
import io.deltafeed.publisher.table.Cursor;
import io.deltafeed.publisher.table.Origin;
import io.deltafeed.publisher.table.PositionGuard;
import io.deltafeed.publisher.table.PublishedTable;
import io.deltafeed.publisher.table.RowTarget;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Says why a table's rows are not whole, and what makes them so. The status, the log and {@code check} say the same. */
public final class Gaps {
    private static final String NOT_COMPACTED = "NOT_COMPACTED";

    private Gaps() {}

    /**
     * The gap that a publisher would report if it went on from these positions. It waits for storage and for Kafka, and
     * fails as that publisher would stop.
     */
    public static @Nullable Gap expected(
            Cluster cluster, PublishedTable table, Checkpoint checkpoint, Optional<Cursor> stored) {
        Origin origin = checkpoint.rows();
        Optional<TopicInfo> topic = cluster.topics().find(table.rows().topic());
        Cursor cursor = stored.orElse(null);
        if (cursor != null && !cursor.isMovedBy(origin)) {
            Cursor checked = PositionGuard.ofRows(table, cursor)
                    .checkSettings(Coverages.migrated(table, cursor, origin), checkpoint);
            return of(table, checked.coverage(), topic);
        }
        RowTarget target = RowTarget.of(
                table,
                topic.map(TopicInfo::id).orElse(""),
                topic.map(TopicInfo::partitions).orElse(0));
        RowTarget was = cursor == null ? null : cursor.target();
        Coverage coverage = Coverages.afterStart(
                table, origin, cursor, target, () -> was == null ? topic.isPresent() : was.isInTopicOf(target));
        return of(table, RowStart.needsSnapshot(table, cursor, coverage) ? Coverage.WHOLE : coverage, topic);
    }

    /** Null if the rows are whole. */
    static @Nullable Gap of(PublishedTable table, @Nullable Coverage coverage, Optional<TopicInfo> topic) {
        if (coverage != null && coverage != Coverage.WHOLE) {
            return new Gap(coverage.name(), coverage.cause() + ". " + remedy(table, coverage));
        } else if (!table.rows().keys().isEmpty()
                && topic.filter(TopicInfo::expiresRecords).isPresent()) {
            String name = table.rows().topic();
            return new Gap(
                    NOT_COMPACTED,
                    "The topic " + name
                            + " is not compacted, or not only, so its retention deletes rows that the table still has. Run: "
                            + Remedy.alterTopic(name, "cleanup.policy=compact")
                            + ". If it has deleted some already, then run: " + snapshot(table));
        }
        return null;
    }

    private static String remedy(PublishedTable table, Coverage coverage) {
        if (table.heals() && coverage.isHealable()) {
            return "The topic heals by itself, with a snapshot of the whole table.";
        }
        String first = coverage == Coverage.ROWS_REJECTED ? "Once they can be sent" : "To mend that";
        return table.rows().keys().isEmpty()
                ? first + ", set a new rows.topic for consumers to read into an empty copy, and then run: "
                        + snapshot(table)
                : first + ", run: " + snapshot(table);
    }

    private static String snapshot(PublishedTable table) {
        return Remedy.move(table.name(), "snapshot --only rows");
    }
}
