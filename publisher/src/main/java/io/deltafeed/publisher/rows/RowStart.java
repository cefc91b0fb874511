package io.deltafeed.publisher.rows;

import static java.util.Objects.requireNonNull;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.log.Anchor;
import io.deltafeed.log.StartPoint;
import io.deltafeed.publisher.kafka.TopicInfo;
import io.deltafeed.publisher.status.Part;
import io.deltafeed.publisher.table.Checkpoint;
import io.deltafeed.publisher.table.Convergence;
import io.deltafeed.publisher.table.Coverage;
import io.deltafeed.publisher.table.Cursor;
import io.deltafeed.publisher.table.Origin;
import io.deltafeed.publisher.table.PublishedTable;
import io.deltafeed.publisher.table.RowTarget;
import io.deltafeed.rows.RowPosition;
import io.deltafeed.rows.RowSchemas;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Gives the cursor from which a table's rows go on under a checkpoint. It waits for storage and for Kafka. */
record RowStart(PublishedTable table, Checkpoint checkpoint, LongSupplier latest, TopicAccess kafka) {
    private static final Logger LOG = LoggerFactory.getLogger(RowStart.class);

    /** The stored cursor, or a new one if there is none or the rows have been moved. */
    Cursor cursor(@Nullable Cursor stored) {
        Origin origin = checkpoint.rows();
        if (stored != null && !stored.isMovedBy(origin)) {
            return Coverages.migrated(table, stored, origin);
        }
        Anchor anchor = anchor(origin);
        TopicInfo topic = kafka.ensureTopic(table.rows());
        if (stored == null && kafka.holdsEvents(topic, table.name())) {
            return Cursor.lost(origin.epoch());
        }
        RowTarget target = RowTarget.of(table, topic.id(), topic.partitions());
        boolean staysInTopic =
                stored != null && stored.target() != null && stored.target().isInTopicOf(target);
        if (!staysInTopic && !target.keys().isEmpty() && target.tableInKey() == null) {
            requireNoOtherTableIn(topic);
        }
        Coverage coverage = Coverages.afterStart(table, origin, stored, target, () -> hasEvents(topic, staysInTopic));
        if (needsSnapshot(table, stored, coverage)) {
            Origin snapshot = snapshotOf(Math.min(origin.start(), latest.getAsLong()));
            return at(snapshot, anchor(snapshot), topic, stored, Coverage.WHOLE, false);
        }
        return at(origin, anchor, topic, stored, coverage, false);
    }

    /** Whether rows start with a snapshot though their origin has none: to delete a replaced table's keys, or to begin whole. */
    static boolean needsSnapshot(PublishedTable table, @Nullable Cursor before, Coverage coverage) {
        return before == null
                ? coverage == Coverage.HISTORY_MISSING
                : coverage == Coverage.REPLACED && !table.rows().keys().isEmpty();
    }

    /**
     * Plans the healing that a cursor needs, and begins it if it is due. New settings heal at the latest version, for which
     * they were written: an earlier one may hold a column whose rule the policy no longer needs.
     *
     * @param was the cursor's target before the present settings
     */
    Cursor withHealing(Cursor cursor, RowTarget was, TopicInfo topic) {
        RowTarget now = requireNonNull(cursor.target());
        if (!table.heals() || !requireNonNull(cursor.coverage()).isHealable()) {
            return cursor.withHealAt(null);
        }
        boolean isChanged = was.coverageUnder(now) != Coverage.WHOLE;
        Cursor planned = cursor.healAt() != null && !isChanged
                ? cursor
                : cursor.withHealAt(Math.max(latest.getAsLong(), table.config().startVersion()));
        boolean cannotFinishVersion = isChanged && (cursor.snapshot() != null || was.shifts(cursor.position(), now));
        if (!planned.awaitsHealing() && !cannotFinishVersion) {
            return planned;
        }
        cursor.anchor().requireIn(table.deltaLog());
        Origin snapshot = snapshotOf(planned.awaitsHealing() ? cursor.anchor().version() : latest.getAsLong());
        Cursor healing = at(snapshot, anchor(snapshot), topic, cursor, Coverage.WHOLE, false);
        LOG.info(
                "{} heals with a snapshot of version {}. {}.",
                table.id(Part.ROWS),
                snapshot.start(),
                cursor.coverage().cause());
        return healing;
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
                && (current.convergence().isRecovery() || current.nextVersion() == latest.getAsLong())) {
            throw cause;
        }
        Origin origin = snapshotOf(latest.getAsLong());
        if (current != null && Objects.equals(current.snapshot(), origin.snapshot())) {
            throw cause;
        }
        return at(origin, anchor(origin), kafka.ensureTopic(table.rows()), stored, Coverage.WHOLE, true);
    }

    private Origin snapshotOf(long version) {
        return new Origin(
                checkpoint.rows().epoch(),
                version,
                table.deltaLog().snapshot(version).pin());
    }

    private Cursor at(
            Origin origin,
            Anchor anchor,
            TopicInfo topic,
            @Nullable Cursor before,
            Coverage coverage,
            boolean isRecovery) {
        RowTarget target = RowTarget.of(table, topic.id(), topic.partitions());
        boolean isSnapshot = origin.snapshot() != null;
        Convergence convergence = isSnapshot && !target.keys().isEmpty()
                ? new Convergence(
                        kafka.endOffsets(topic),
                        0,
                        isRecovery,
                        before == null ? List.of() : before.topicsLeftFor(target),
                        (before != null && before.hasSentKeysHiddenBy(target)) ? true : null)
                : null;
        return new Cursor(
                Cursor.FORMAT,
                origin.epoch(),
                anchor,
                isSnapshot ? RowPosition.START : null,
                origin.snapshot(),
                target,
                convergence,
                coverage,
                null);
    }

    /** In the topic that the rows were in, any record counts. That spares reading it, and holds after retention too. */
    private boolean hasEvents(TopicInfo topic, boolean staysInTopic) {
        return staysInTopic
                ? kafka.endOffsets(topic).stream().anyMatch(end -> end > 0)
                : kafka.holdsEvents(topic, table.name());
    }

    /** The configuration does not show a table that has left it, had another name, or has another publisher. */
    private void requireNoOtherTableIn(TopicInfo topic) {
        Optional<String> other = kafka.anotherTableIn(topic, table.name());
        if (other.isPresent()) {
            throw ErrorCode.TOPIC_UNUSABLE.error(
                    "The topic " + topic.name() + " holds rows of " + other.get()
                            + ", whose keys could not be told from this table's. Choose another rows.topic, or give each table 'tableInKey: true' under 'rows'.");
        }
    }

    private Anchor anchor(Origin origin) {
        // The origin is a version of the table whose lines were published, so this must still be that table.
        checkpoint.anchor().requireIn(table.deltaLog());
        StartPoint start = new StartPoint(origin.start(), origin.snapshot() != null, false, latest.getAsLong());
        // This comes before anything is pinned, so that correcting a misspelt name is all that it takes.
        RowSchemas.check(table.deltaLog(), table.rowOptions(), start.knownVersion());
        return start.anchorIn(table.deltaLog());
    }
}
