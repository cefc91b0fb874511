package io.deltafeed.publisher.admin;

import static java.util.Objects.requireNonNull;

import io.deltafeed.catalog.Whereabouts;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.log.Start;
import io.deltafeed.policy.Policy;
import io.deltafeed.publisher.kafka.Cluster;
import io.deltafeed.publisher.kafka.TopicInfo;
import io.deltafeed.publisher.kafka.Topics;
import io.deltafeed.publisher.lines.KafkaTransactionLog;
import io.deltafeed.publisher.lines.LineStart;
import io.deltafeed.publisher.rows.StoredCursors;
import io.deltafeed.publisher.status.Part;
import io.deltafeed.publisher.status.Report;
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
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Moves one table. It takes the checkpoint partition as a new owner would, by fencing, so it is safe while publishers
 * run: the real owner finds itself fenced, takes the partition back and reads the new checkpoint.
 */
public final class Mover {
    private static final int ATTEMPTS = 5;
    private static final Target UNDECIDED = new Target("", "", 0, "", "", 0);

    private final Cluster cluster;
    private final PublishedTable table;
    private final Move move;

    /** It is found once, before fencing: finding it may read a long log, and it must be what the operator was shown. */
    private final @Nullable Checkpoint start;

    Mover(Cluster cluster, PublishedTable table, Move move) {
        this.cluster = cluster;
        this.table = table;
        this.move = move;

        Start to = move.to().orElse(null);
        try {
            this.start = to == null ? null : LineStart.pin(table, to, () -> UNDECIDED);
        } catch (DeltafeedException e) {
            throw Whereabouts.addTo(Policy.redact(table.config().policy(), e), table.deltaLog());
        }
    }

    /** The table's full name. */
    public String table() {
        return table.name();
    }

    /** Says what {@link #apply} would do now. It writes nothing and fences no one. */
    public List<String> preview() {
        Cursor cursor = storedCursor();
        Checkpoint before = storedCheckpoint();
        return MoveEffect.describe(before, moved(before, cursor, () -> UNDECIDED), table, cursor);
    }

    /** What would keep the table from going on after the move. It waits for storage. */
    public List<String> warnings() {
        if (start != null) {
            return MissingFiles.after(table, start.lines()).stream().toList();
        }
        if (table.publish().rows().isEmpty() || !move.parts().contains(Part.ROWS)) {
            return List.of();
        }
        Checkpoint before = storedCheckpoint();
        if (before == null || rowsInPlace(before, storedCursor()) != null) {
            return List.of();
        }
        return Stream.ofNullable(
                        new StatusReader(cluster).reports(List.of(table)).get(table.id(Part.ROWS)))
                .filter(Report::hasStopped)
                .map(rows -> requireNonNull(rows.problem()))
                .map(stop -> "The rows stay stopped (" + stop.code() + "). " + stop.message())
                .toList();
    }

    /** Moves the table, and says what that has done, since a running publisher may have advanced after the preview. */
    public List<String> apply() {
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
        // This is read before fencing, since the owner takes its partition back if the move is slow.
        Cursor cursor = storedCursor();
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
                    moved(before, cursor, () -> keepingPartition(log.newTarget(table.name(), table.publish()), before));
            log.move(table.name(), after);
            return MoveEffect.describe(before, after, table, cursor);
        }
    }

    private Checkpoint moved(@Nullable Checkpoint before, @Nullable Cursor cursor, Supplier<Target> target) {
        if (before == null) {
            if (start == null || !move.parts().contains(Part.LINES)) {
                throw ErrorCode.INVALID_REQUEST.error(table.name()
                        + " has no checkpoint. Move its lines to a version, earliest, latest or snapshot.");
            }
            // The time in seconds is higher than the epoch of any row cursor that has outlived its checkpoint.
            long epoch = Instant.now().getEpochSecond();
            return start.withTarget(target.get())
                    .withOrigins(start.lines().withEpoch(epoch), start.rows().withEpoch(epoch));
        }
        Origin wanted =
                !move.parts().contains(Part.ROWS) ? null : start != null ? start.rows() : rowsInPlace(before, cursor);
        // A cursor may have outlived the checkpoint that it started from, and so have the higher epoch.
        long rowsEpoch = Math.max(before.rows().epoch(), cursor == null ? 0 : cursor.epoch());
        Origin rows = wanted == null ? before.rows() : wanted.withEpoch(rowsEpoch + 1);
        if (!move.parts().contains(Part.LINES)) {
            if (wanted == null) {
                throw ErrorCode.INVALID_REQUEST.error("'current' moves only rows whose settings or topic have changed,"
                        + " outside a snapshot. For those of " + table.name() + ", give a version or snapshot.");
            }
            return before.withOrigins(before.lines(), rows);
        }
        Checkpoint lines = start == null ? LineStart.repin(table, before, target) : start.withTarget(target.get());
        return lines.withOrigins(lines.lines().withEpoch(before.lines().epoch() + 1), rows);
    }

    /**
     * Where rows go on whose settings or topic have changed: at the version that they have reached. Null if they need no
     * move, or if they have no such version because they are inside a snapshot or have lost their cursor.
     */
    private @Nullable Origin rowsInPlace(Checkpoint checkpoint, @Nullable Cursor cursor) {
        if (table.publish().rows().isEmpty()
                || cursor == null
                || cursor.target() == null
                || cursor.snapshot() != null
                || cursor.nextVersion() < table.config().startVersion()) {
            return null;
        }
        try {
            new PositionCheck(cluster, table).ofRows(checkpoint, Optional.of(cursor));
            return null;
        } catch (DeltafeedException e) {
            e.throwIfTransient();
            return e.code() == ErrorCode.POSITION_UNSAFE ? new Origin(0, cursor.nextVersion(), null) : null;
        }
    }

    private @Nullable Checkpoint storedCheckpoint() {
        return understood(() -> new StoredCheckpoints(cluster).of(table.name()).orElse(null));
    }

    /** Null also if it cannot be understood, since a move is what replaces such a cursor. */
    private @Nullable Cursor storedCursor() {
        StoredCursors cursors = new StoredCursors(cluster);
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

    /** A move is also the remedy for a checkpoint that cannot be read. */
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
