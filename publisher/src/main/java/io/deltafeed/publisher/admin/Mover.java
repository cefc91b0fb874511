package io.deltafeed.publisher.admin;

import io.deltafeed.config.StartFrom;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.publisher.kafka.Cluster;
import io.deltafeed.publisher.kafka.TopicInfo;
import io.deltafeed.publisher.kafka.Topics;
import io.deltafeed.publisher.lines.KafkaTransactionLog;
import io.deltafeed.publisher.lines.LineStart;
import io.deltafeed.publisher.rows.StoredCursors;
import io.deltafeed.publisher.status.Part;
import io.deltafeed.publisher.table.Checkpoint;
import io.deltafeed.publisher.table.Cursor;
import io.deltafeed.publisher.table.Origin;
import io.deltafeed.publisher.table.PublishedTable;
import io.deltafeed.publisher.table.Target;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Moves one table. It takes the checkpoint partition as a new owner would, by fencing, so it is safe while publishers
 * run: the real owner finds itself fenced, takes the partition back and reads the new checkpoint.
 */
final class Mover {
    private static final int ATTEMPTS = 5;
    private static final Target UNDECIDED = new Target("", "", 0, "", "", 0);

    private final Cluster cluster;
    private final PublishedTable table;
    private final Move move;
    private final StoredCursors cursors;
    /** Resolved once and before fencing: it may read a long log, and must be what the operator was shown. */
    private final @Nullable Checkpoint start;

    Mover(Cluster cluster, PublishedTable table, Move move) {
        this.cluster = cluster;
        this.table = table;
        this.move = move;
        this.cursors = new StoredCursors(cluster);
        StartFrom to = move.to().orElse(null);
        this.start = to == null ? null : LineStart.pin(table, to, () -> UNDECIDED);
        if (!move.parts().contains(Part.LINES)
                && (to == null || table.publish().rows().isEmpty())) {
            throw ErrorCode.INVALID_REQUEST.error(
                    to == null
                            ? "Rows cannot be moved to 'current'. Give a version."
                            : table.name() + " has no 'rows' to move.");
        }
    }

    /** What {@link #apply} would do now. It writes nothing and fences no one. */
    List<String> preview() {
        Checkpoint before =
                understood(() -> new StoredCheckpoints(cluster).of(table.name()).orElse(null));
        return describe(before, moved(before, () -> UNDECIDED));
    }

    List<String> apply() {
        for (int attempt = 1; ; attempt++) {
            try {
                return attempt();
            } catch (DeltafeedException e) {
                // The owner may have taken its partition back before this could commit.
                if (!e.isPassing() || attempt == ATTEMPTS) {
                    throw e;
                }
            }
        }
    }

    private List<String> attempt() {
        TopicInfo topic = cluster.ensureCheckpointTopic();
        int home = Topics.partitionOf(table.name(), topic.partitions());
        List<Checkpoint> found = new ArrayList<>();
        // An owner that has not heard of added partitions may still be publishing from an earlier home.
        for (int partition : new StoredCheckpoints(cluster).partitionsOf(table.name())) {
            if (partition != home) {
                try (KafkaTransactionLog earlier = new KafkaTransactionLog(cluster, topic, partition)) {
                    Optional.ofNullable(understood(() -> earlier.checkpoint(table.name())))
                            .ifPresent(found::add);
                }
            }
        }
        try (KafkaTransactionLog log = new KafkaTransactionLog(cluster, topic, home)) {
            Optional.ofNullable(understood(() -> log.checkpoint(table.name()))).ifPresent(found::add);
            Checkpoint before = StoredCheckpoints.newest(found).orElse(null);
            Checkpoint after =
                    moved(before, () -> keepingPartition(log.newTarget(table.name(), table.publish()), before));
            log.move(table.name(), after);
            return describe(before, after);
        }
    }

    private Checkpoint moved(@Nullable Checkpoint before, Supplier<Target> target) {
        if (before == null) {
            if (start == null || !move.parts().contains(Part.LINES)) {
                throw ErrorCode.INVALID_REQUEST.error(table.name()
                        + " has no checkpoint. Move its lines to a version, earliest, latest or snapshot.");
            }
            // Higher than the epoch of any row cursor that has outlived its checkpoint.
            Origin origin = start.lines().withEpoch(Instant.now().getEpochSecond());
            return start.withTarget(target.get()).withOrigins(origin, origin);
        }
        Origin rows = start != null && move.parts().contains(Part.ROWS)
                ? start.rows().withEpoch(Math.max(before.rows().epoch(), cursorEpoch()) + 1)
                : before.rows();
        if (!move.parts().contains(Part.LINES)) {
            return before.withOrigins(before.lines(), rows);
        }
        Checkpoint lines = start == null ? LineStart.repin(table, before, target) : start.withTarget(target.get());
        return lines.withOrigins(lines.lines().withEpoch(before.lines().epoch() + 1), rows);
    }

    /** A cursor may have outlived the checkpoint that it started from. */
    private long cursorEpoch() {
        Cursor cursor = cursor();
        return cursor == null ? 0 : cursor.epoch();
    }

    /** Null also if it cannot be read, since a move is what replaces such a cursor. */
    private @Nullable Cursor cursor() {
        try {
            return cursors.of(table.name()).orElse(null);
        } catch (DeltafeedException unreadable) {
            return null;
        }
    }

    /** In one topic a table stays in one partition, even if the topic has gained some. */
    private Target keepingPartition(Target target, @Nullable Checkpoint before) {
        if (before == null
                || !table.publish().lines()
                || !before.target().topic().equals(target.topic())) {
            return target;
        }
        Target was = before.target();
        return cluster.topics()
                .find(target.topic())
                .filter(topic -> topic.mayBe(was.topicId(), was.partition() + 1))
                .map(same -> target.in(was.partition()))
                .orElse(target);
    }

    private List<String> describe(@Nullable Checkpoint before, Checkpoint after) {
        return MoveEffect.describe(before, after, table.publish(), cursor());
    }

    /** A move is also the way out from a checkpoint that cannot be read. */
    private static <T> @Nullable T understood(Supplier<@Nullable T> read) {
        try {
            return read.get();
        } catch (DeltafeedException e) {
            if (e.code() != ErrorCode.CHECKPOINT_CORRUPT) {
                throw e;
            }
            return null;
        }
    }
}
