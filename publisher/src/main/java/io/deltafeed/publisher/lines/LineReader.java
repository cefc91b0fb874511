package io.deltafeed.publisher.lines;

import io.deltafeed.actions.TableState;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.lines.LineEncoder;
import io.deltafeed.log.Commit;
import io.deltafeed.log.LogCommit;
import io.deltafeed.log.LogHead;
import io.deltafeed.log.TableVersion;
import io.deltafeed.log.VersionWalk;
import io.deltafeed.policy.FileFilter;
import io.deltafeed.publisher.kafka.TopicInfo;
import io.deltafeed.publisher.table.Checkpoint;
import io.deltafeed.publisher.table.PositionGuard;
import io.deltafeed.publisher.table.PublishedTable;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Reads the batch that follows a checkpoint: as many whole versions as fit, or a part of one that is too large alone.
 * A batch depends on its checkpoint only. What is kept between batches just saves reading it again.
 */
final class LineReader implements AutoCloseable {
    /** A batch ends after this time, so that a table on slow storage still shows progress and gives its thread back. */
    private static final long MAX_READ_MILLIS = 1000;
    /** More than a record's key, headers and framing take, in memory or in Kafka, the table's name and id aside. */
    private static final int RECORD_OVERHEAD_BYTES = 256;

    private final PublishedTable table;
    private final FileFilter allowed;
    private final Clock clock;

    /** The checkpoint that {@link #state} and {@link #current} belong to. */
    private @Nullable Checkpoint keptFor;

    private @Nullable TableState state;
    private @Nullable VersionLines current;

    /** The versions from there on, read ahead while a batch is sent. They hold for as long as the log's head does. */
    private @Nullable VersionWalk walk;

    private @Nullable LogHead walkEnd;

    LineReader(PublishedTable table, Clock clock) {
        this.table = table;
        this.allowed = table.newFileFilter();
        this.clock = clock;
    }

    /**
     * The batch's checkpoint is the request's if there is nothing new, or nothing that fits.
     *
     * @param onFirstCommit is told the time of the batch's first commit, even if reading then fails
     */
    LineBatch read(BatchPipeline.Request request, LongConsumer onFirstCommit) {
        Checkpoint from = request.from();
        if (!from.equals(keptFor)) {
            close();
        }
        keptFor = null;
        Draft draft = new Draft(from, request.topic(), request.limit());
        try {
            VersionWalk versions = versionsAfter(from, request.head());
            Commit commit = versions.upcoming();
            if (commit != null) {
                onFirstCommit.accept(commit.timestampMillis());
                draft.fill(versions);
            }
        } catch (DeltafeedException e) {
            dropCurrent();
            dropCommits();
            // The good versions before a failure are published. The next batch meets the failure first.
            if (draft.reached.equals(from)) {
                throw e;
            }
        }
        keptFor = draft.reached;
        return new LineBatch(
                table.name(),
                request.topic(),
                draft.lines.subList(0, draft.reachedLines),
                draft.reached,
                table.whereDigest(),
                request.head());
    }

    /** Lets go of the listing and of what has been read ahead. */
    void dropCommits() {
        if (walk != null) {
            walk.close();
            walk = null;
        }
    }

    @Override
    public void close() {
        dropCurrent();
        dropCommits();
        state = null;
        keptFor = null;
    }

    /** A replaced table has another head, unless neither head has a commit file. So it never gets past the anchor's check. */
    private VersionWalk versionsAfter(Checkpoint from, LogHead head) {
        if (walk == null || head.commit() == null || !head.equals(walkEnd)) {
            dropCommits();
            walkEnd = head;
            walk = VersionWalk.from(from.anchor(), from.nextVersion(), head.version(), table.versionCheck(), state);
        }
        return walk;
    }

    private void dropCurrent() {
        if (current != null) {
            current.close();
            current = null;
        }
    }

    private final class Draft {
        private final Checkpoint from;
        private final TopicInfo topic;
        private final BatchLimit limit;
        private final List<LineRecord> lines = new ArrayList<>();
        private final int maxKeyBytes = 3 * table.name().length();
        private long bytes;
        private Checkpoint reached;
        /** How many of the lines come before {@link #reached}. */
        private int reachedLines;

        Draft(Checkpoint from, TopicInfo topic, BatchLimit limit) {
            this.from = from;
            this.topic = topic;
            this.limit = limit;
            this.reached = from;
        }

        void fill(VersionWalk versions) {
            long deadline = clock.millis() + MAX_READ_MILLIS;
            LineEncoder encoder = table.newEncoder();
            Commit previous = null;
            for (TableVersion next; (next = versions.peek()) != null && take(next, encoder); ) {
                versions.next();
                // Published commits would crowd out those still to come. The last stays, as the next batch's anchor.
                if (previous != null && table.publish().rows().isEmpty()) {
                    LogCommit.of(previous).forget();
                }
                previous = next.commit();
                if (bytes >= limit.bytes() || clock.millis() >= deadline) {
                    return;
                }
            }
        }

        /** Adds a version's lines as far as they fit. Returns whether all of them did. */
        private boolean take(TableVersion next, LineEncoder encoder) {
            if (current == null) {
                current = new VersionLines(table, allowed, reached, next);
            }
            VersionLines version = current;
            while (version.hasNext() && bytes < limit.bytes()) {
                add(version.next(encoder));
            }
            boolean whole = !version.hasNext();
            boolean split = !whole && limit.splitsVersions() && reached.equals(from);
            if (whole || split) {
                reached = version.reached(reached);
                reachedLines = lines.size();
                state = next.state();
            }
            if (!split) {
                dropCurrent();
            }
            return whole;
        }

        private void add(LineRecord line) {
            int size = line.value().length + maxKeyBytes + 3 * line.tableId().length() + RECORD_OVERHEAD_BYTES;
            if (!topic.recordLimit().allows(line.value(), size)) {
                throw PositionGuard.tooLarge("Line " + line.index() + " of version " + line.version(), size, topic, "");
            }
            lines.add(line);
            bytes += line.value().length + RECORD_OVERHEAD_BYTES / 4;
        }
    }
}
