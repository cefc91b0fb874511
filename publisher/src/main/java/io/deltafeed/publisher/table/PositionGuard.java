package io.deltafeed.publisher.table;

import static java.util.Objects.requireNonNullElse;

import io.deltafeed.config.PublishConfig;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Feed;
import io.deltafeed.publisher.kafka.TopicInfo;
import io.deltafeed.publisher.status.Part;
import io.deltafeed.publisher.status.Remedy;
import io.deltafeed.rows.RowSchemas;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** Refuses to go on from a stored position where, by the settings or the topic, that would repeat or lose records. */
public final class PositionGuard {
    private final PublishedTable table;
    private final Part part;
    /** What the operator does to accept a change. */
    private final String remedy;

    private PositionGuard(PublishedTable table, Part part, String remedy) {
        this.table = table;
        this.part = part;
        this.remedy = remedy;
    }

    public static PositionGuard ofLines(PublishedTable table) {
        return new PositionGuard(
                table,
                Part.LINES,
                "To accept that and go on from the same version, run: " + Remedy.move(table.name(), "current"));
    }

    public static PositionGuard ofRows(PublishedTable table, Cursor cursor) {
        String goOn = cursor.snapshot() != null
                ? ""
                : ". To go on from the same version, and leave the older rows as they are: "
                        + Remedy.move(table.name(), cursor.nextVersion() + " --only rows");
        return new PositionGuard(
                table,
                Part.ROWS,
                "To send the table as it is now, run: " + Remedy.move(table.name(), "snapshot --only rows") + goOn);
    }

    /** Compares the checkpoint with the settings, and with the partitions that the checkpoint topic has now. */
    public void checkSettings(Checkpoint checkpoint, int checkpointPartitions) {
        Target was = checkpoint.target();
        PublishConfig now = table.publish();
        if (now.lines() && checkpoint.linesOffSince() == null) {
            requireSame("The setting topic", was.topic(), now.topic());
            requireSame("The setting format", was.format(), Target.spell(now.format()));
            requireAgreeingFeed(was.feed(), now.feed());
            if (requireNonNullElse(checkpoint.position(), 0L) > 0
                    && !Objects.equals(checkpoint.where(), table.whereDigest())) {
                throw changed("The policy's 'where' has changed while version " + checkpoint.version()
                        + " was half published.");
            }
        }
        requireSame("The checkpoint topic's partition count", was.checkpointPartitions(), checkpointPartitions);
        requireFromStartVersion(checkpoint.nextVersion());
    }

    /**
     * Compares the cursor with the settings, and returns it updated to them. Only the columns, the policy, {@code
     * tableInKey} and the feed may have changed. If that shifts the position or changes the keys, the table must be one
     * that heals.
     */
    public Cursor checkSettings(Cursor cursor, Checkpoint checkpoint) {
        RowTarget was = cursor.target();
        if (was == null) {
            throw ErrorCode.POSITION_UNSAFE.error("The topic " + table.rows().topic()
                    + " holds rows of this table, but there is no cursor that says how far they go. "
                    + Remedy.withoutCursor(table.name()));
        } else if (cursor.epoch() > checkpoint.rows().epoch()) {
            throw changed("The checkpoint is older than the row cursor: it has been lost and made again.");
        }
        RowTarget now = RowTarget.of(table, was.topicId(), was.partitions());
        requireSame("The setting rows.topic", was.topic(), now.topic());
        requireSame("The setting rows.keys", was.keys(), now.keys());
        requireSame("The setting rows.format", was.format(), now.format());
        requireAgreeingFeed(was.feed(), table.rowOptions().rowFeed());
        checkForm(was, now, cursor.nextVersion());
        if (!table.heals()) {
            if (!was.makesKeysLike(now)) {
                throw changed(
                        "The policy's hashKey, which key columns it hashes, or rows.tableInKey has changed, and so has the key of each record.");
            } else if (was.shifts(cursor.position(), now)) {
                throw changed(
                        "The policy or rows.columns has changed while a version was half published, which shifts the position in it.");
            }
        }
        requireFromStartVersion(cursor.nextVersion());
        return cursor.withTarget(now).after(was.coverageUnder(now));
    }

    /** Events without timestamps are the same under each form of those. This may wait for storage. */
    private void checkForm(RowTarget was, RowTarget now, long nextVersion) {
        if (!was.differsOnlyInTimestamps(table.rows().form())) {
            requireSame("The form of the events", was.spelledForm(), now.spelledForm());
        } else if (RowSchemas.holdTimestamps(
                table.deltaLog(),
                table.rowOptions(),
                Math.min(nextVersion, table.deltaLog().latestVersion()))) {
            throw changed("The form of the events has changed from " + was.spelledForm() + " to " + now.spelledForm()
                    + ". To go on as before, set 'timestamps' under 'rows' to its earlier value.");
        }
    }

    /** Returns the topic that was found under the name, if it is still the one that has the lines. */
    public TopicInfo checkTopic(Target target, Optional<TopicInfo> found) {
        TopicInfo topic = found.filter(now -> now.mayBe(target.topicId(), target.partition() + 1))
                .orElseThrow(() -> ErrorCode.POSITION_UNSAFE.error("The topic " + target.topic()
                        + " has been deleted, and the published records with it. To start again from its 'from', run: "
                        + Remedy.reset(table.name()) + " --only lines. To go on without them: "
                        + Remedy.move(table.name(), "current")));
        requireUncompacted(topic, "which would drop all of a table's lines but the last");
        return topic;
    }

    /** Returns the topic that was found under the name, if it is still the one that has the events. */
    public TopicInfo checkTopic(RowTarget target, Optional<TopicInfo> found) {
        TopicInfo topic = found.filter(now -> now.mayBe(target.topicId(), target.partitions()))
                .orElseThrow(
                        () -> changed(
                                "The topic " + target.topic()
                                        + " has been deleted, and its events with it. Nothing says any more which rows a consumer has, so each must start again from an empty copy."));
        if (target.keys().isEmpty()) {
            requireUncompacted(topic, "so it takes no events without keys");
        } else if (topic.partitions() != target.partitions()) {
            throw changed("The topic " + topic.name() + " has gained partitions, which moves keys.");
        }
        return topic;
    }

    public DeltafeedException changed(String cause) {
        return ErrorCode.POSITION_UNSAFE.error(cause + " " + remedy);
    }

    /**
     * For a record that Kafka would refuse.
     *
     * @param advice ends with a space, unless it is empty
     */
    public static DeltafeedException tooLarge(String record, int bytes, TopicInfo topic, String advice) {
        return ErrorCode.RECORD_TOO_LARGE.error(record + " needs " + bytes + " bytes before compression, and "
                + topic.recordLimit().uncompressedBytes()
                + " are allowed by the topic's max.message.bytes and the producer's max.request.size. " + advice
                + Remedy.allowRecord(topic.name(), bytes));
    }

    private void requireSame(String what, Object published, Object now) {
        if (!published.equals(now)) {
            throw changed(what + " has changed from " + published + " to " + now + ".");
        }
    }

    private void requireAgreeingFeed(String published, Feed read) {
        if (Stream.of(Feed.values()).filter(read::agreesWith).map(Target::spell).noneMatch(published::equals)) {
            Feed setting = table.publish().feed();
            throw changed("The setting feed has changed from " + published + " to " + Target.spell(read)
                    + (setting == read ? "." : ", which is what auto means for rows with _row_id."));
        }
    }

    private void requireFromStartVersion(long nextVersion) {
        long start = table.config().startVersion();
        if (nextVersion < start) {
            throw ErrorCode.POSITION_UNSAFE.error("Its next version is below its startVersion. To skip to there, run: "
                    + Remedy.move(table.name(), start + (part == Part.ROWS ? " --only rows" : "")));
        }
    }

    public static void requireUncompacted(TopicInfo topic, String consequence) {
        if (topic.isCompacted()) {
            throw ErrorCode.TOPIC_UNUSABLE.error("The topic " + topic.name() + " is compacted, " + consequence
                    + ". Run: " + Remedy.alterTopic(topic.name(), "cleanup.policy=delete"));
        }
    }
}
