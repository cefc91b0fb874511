package io.deltafeed.publisher.rows.reading;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.deltafeed.config.RowsConfig;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Json;
import io.deltafeed.log.Anchor;
import io.deltafeed.log.DeltaTable;
import io.deltafeed.publisher.checkpoint.Checkpoint;
import io.deltafeed.publisher.checkpoint.Origin;
import io.deltafeed.publisher.checkpoint.Target;
import io.deltafeed.publisher.feed.PublishedTable;
import io.deltafeed.publisher.feed.TopicInfo;
import io.deltafeed.publisher.kafka.Cluster;
import io.deltafeed.publisher.kafka.TopicSettings;
import io.deltafeed.publisher.rows.cursor.Cursor;
import io.deltafeed.publisher.rows.cursor.RowTarget;
import io.deltafeed.publisher.status.WayOut;
import io.deltafeed.rows.RowPosition;
import io.deltafeed.rows.TableRows;
import java.util.List;
import java.util.Locale;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides where a table's rows go on, and refuses where that would repeat or lose events. It also checks whatever
 * Kafka would refuse, because a failed write stops the topology for every table.
 */
final class CursorGuard {
    private static final Logger LOG = LoggerFactory.getLogger(CursorGuard.class);
    private static final String SOURCE = "\"source\":{\"connector\":\"deltafeed\",\"table\":\"";

    private final Assignment assignment;
    private final PublishedTable table;
    private final RowsConfig rows;
    private final Cluster cluster;

    CursorGuard(Assignment assignment, Cluster cluster) {
        this.assignment = assignment;
        this.table = assignment.table();
        this.rows = assignment.rows();
        this.cluster = cluster;
    }

    /** The stored cursor, or a new one if there is none or the rows have been moved. */
    Cursor start(long latestVersion) {
        Cursor stored = assignment.cursor();
        Origin origin = assignment.checkpoint().rows();
        if (stored != null && !stored.isMovedBy(origin)) {
            return stored;
        }
        Anchor anchor = anchorOf(origin, latestVersion);
        boolean keyed = !rows.keys().isEmpty();
        TopicInfo topic = cluster.topics().ensure(rows.topic(), rows.partitions(), TopicSettings.of(rows));
        if (stored == null
                && cluster.holds(
                        topic,
                        CursorGuard::tableOf,
                        table.name(),
                        assignment.takeover().nanos())) {
            return Cursor.lost(origin.epoch());
        }
        if (keyed && !topic.isCompacted()) {
            LOG.warn(
                    "The topic {} is not compacted, so it will not mirror {} for longer than its retention. To change that, run: {}",
                    topic.name(),
                    table.name(),
                    WayOut.alterTopic(topic.name(), "cleanup.policy=compact"));
        }
        RowPosition position = origin.snapshot() == null ? null : RowPosition.START;
        return new Cursor(origin.epoch(), anchor, position, origin.snapshot(), target(topic.id(), topic.partitions()));
    }

    /** Fails unless the position still holds under the settings of now. Only its columns may change. */
    Cursor check(Cursor cursor) {
        RowTarget was = cursor.target();
        if (was == null) {
            throw ErrorCode.POSITION_UNSAFE.error("The topic " + rows.topic()
                    + " holds row events of this table, but there is no cursor that says how far they go. "
                    + WayOut.withoutCursor(table.name()));
        }
        if (cursor.epoch() > assignment.checkpoint().rows().epoch()) {
            throw changed(cursor, "The checkpoint is older than the row cursor: it has been lost and made again.");
        }
        RowTarget now = target(was.topicId(), was.partitions());
        requireSame(cursor, "rows.topic", was.topic(), now.topic());
        requireSame(cursor, "rows.keys", was.keys(), now.keys());
        requireSame(cursor, "rows.format", was.format(), now.format());
        requireSame(cursor, "feed", was.feed(), now.feed());
        if (cursor.position() != null && cursor.position().dependsOnColumns()) {
            requireSame(cursor, "rows.columns", was.columns(), now.columns());
        }
        if (cursor.nextVersion() < table.config().startVersion()) {
            throw ErrorCode.POSITION_UNSAFE.error("Its next version is below its startVersion. To skip to there, run: "
                    + move(String.valueOf(table.config().startVersion())));
        }
        return cursor.withTarget(was.withColumns(now.columns()));
    }

    /** The topic of a checked cursor, as it was within the last few seconds. */
    TopicInfo topic(Cursor cursor) {
        RowTarget target = cursor.target();
        TopicInfo topic = cluster.topics().find(rows.topic()).orElse(null);
        if (target == null || topic == null || !topic.mayBe(target.topicId(), target.partitions())) {
            throw changed(cursor, "The topic " + rows.topic() + " has been deleted, and its events with it.");
        }
        if (rows.keys().isEmpty() && topic.isCompacted()) {
            throw ErrorCode.TOPIC_UNUSABLE.error("The topic " + topic.name()
                    + " is compacted, so it takes no events without keys. Run: "
                    + WayOut.alterTopic(topic.name(), "cleanup.policy=delete"));
        }
        if (!rows.keys().isEmpty() && topic.partitions() != target.partitions()) {
            throw changed(cursor, "The topic " + topic.name() + " has gained partitions, which moves keys.");
        }
        cluster.topics().requireWritable(topic.name());
        return topic;
    }

    private Anchor anchorOf(Origin origin, long latestVersion) {
        DeltaTable log = table.log();
        Checkpoint checkpoint = assignment.checkpoint();
        // The origin is a version of the table whose lines were published, so this must still be that table.
        checkpoint
                .anchor()
                .commitsFrom(log, checkpoint.nextVersion(), latestVersion)
                .close();
        long known = Math.min(origin.start(), latestVersion);
        var state = log.stateAt(known);
        // Before anything is pinned, so that correcting a misspelt key is all that it takes.
        List<String> absent = TableRows.check(table.config().name(), rows, state.metadata());
        if (!absent.isEmpty()) {
            LOG.warn("{} has none of the columns {} in rows.columns at version {}", table.name(), absent, known);
        }
        return origin.snapshot() != null || origin.start() > latestVersion
                ? Anchor.of(log.commit(known), state)
                : new Anchor(origin.start() - 1, state.metadata().id(), null);
    }

    private RowTarget target(String topicId, int partitions) {
        return new RowTarget(
                rows.topic(),
                topicId,
                partitions,
                lowerCase(rows.keys()),
                lowerCase(rows.columns()),
                Target.spell(table.publish().feed()),
                Target.spell(rows.format()).replace('_', '-'));
    }

    private void requireSame(Cursor cursor, String setting, Object published, Object now) {
        if (!published.equals(now)) {
            throw changed(cursor, "The setting " + setting + " has changed from " + published + " to " + now + ".");
        }
    }

    private DeltafeedException changed(Cursor cursor, String cause) {
        String goOn = cursor.snapshot() != null
                ? ""
                : ". To go on from the same version: " + move(String.valueOf(cursor.nextVersion()));
        return ErrorCode.POSITION_UNSAFE.error(
                cause + " To send the table as it is now, run: " + move("snapshot") + goOn);
    }

    private String move(String to) {
        return WayOut.move(table.name(), to + " --only rows");
    }

    private static List<String> lowerCase(List<String> names) {
        return names.stream().map(name -> name.toLowerCase(Locale.ROOT)).toList();
    }

    /** The envelope's source comes last, after any column of that name. */
    private static @Nullable String tableOf(ConsumerRecord<String, byte[]> record) {
        String value = new String(record.value(), UTF_8);
        int start = value.lastIndexOf(SOURCE);
        int end = value.lastIndexOf("\",\"version\":");
        return start < 0 || end < start + SOURCE.length()
                ? null
                : Json.MAPPER.readValue(value.substring(start + SOURCE.length() - 1, end + 1), String.class);
    }
}
