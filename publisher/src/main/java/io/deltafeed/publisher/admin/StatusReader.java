package io.deltafeed.publisher.admin;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.Threads;
import io.deltafeed.log.DeltaTable;
import io.deltafeed.publisher.kafka.Cluster;
import io.deltafeed.publisher.kafka.StopTopic;
import io.deltafeed.publisher.rows.StoredCursors;
import io.deltafeed.publisher.status.FeedStatus;
import io.deltafeed.publisher.status.Part;
import io.deltafeed.publisher.status.Problem;
import io.deltafeed.publisher.status.Stop;
import io.deltafeed.publisher.table.Checkpoint;
import io.deltafeed.publisher.table.Cursor;
import io.deltafeed.publisher.table.Origin;
import io.deltafeed.publisher.table.PublishedTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Works out each table's status from Kafka and storage, whichever process owns it, or none. */
public final class StatusReader {
    private static final int THREADS = 16;

    private final Cluster cluster;

    public StatusReader(Cluster cluster) {
        this.cluster = cluster;
    }

    /** In the tables' order, each one's rows after its lines. */
    public List<FeedStatus> read(List<PublishedTable> tables) {
        // First, so that no cursor is ahead of its checkpoint.
        StoredCursors cursors = new StoredCursors(cluster);
        StoredCheckpoints checkpoints = new StoredCheckpoints(cluster);
        Function<FeedStatus.Id, Optional<Stop>> stops = StopTopic.read(cluster);
        ExecutorService threads = Threads.pool("status", THREADS);
        try {
            List<CompletableFuture<FeedStatus>> statuses = new ArrayList<>();
            for (PublishedTable table : tables) {
                statuses.add(CompletableFuture.supplyAsync(() -> ofLines(table, checkpoints, stops), threads));
                if (table.publish().rows().isPresent()) {
                    statuses.add(
                            CompletableFuture.supplyAsync(() -> ofRows(table, checkpoints, cursors, stops), threads));
                }
            }
            return statuses.stream().map(CompletableFuture::join).toList();
        } finally {
            threads.shutdown();
        }
    }

    private static FeedStatus ofLines(
            PublishedTable table, StoredCheckpoints checkpoints, Function<FeedStatus.Id, Optional<Stop>> stops) {
        FeedStatus.Id id = new FeedStatus.Id(table.name(), Part.LINES);
        String topic = table.linesTopic();
        try {
            Optional<Checkpoint> checkpoint = checkpoints.of(table.name());
            Long version = checkpoint.map(Checkpoint::completeVersion).orElse(null);
            long epoch = checkpoint.map(found -> found.lines().epoch()).orElse(0L);
            return status(
                    id, topic, table.deltaLog(), version, stops.apply(id).filter(stop -> holds(stop, version, epoch)));
        } catch (DeltafeedException e) {
            return FeedStatus.of(id, topic, null, null, 0, null, Problem.of(e, id.table(), id.part()));
        }
    }

    private static FeedStatus ofRows(
            PublishedTable table,
            StoredCheckpoints checkpoints,
            StoredCursors cursors,
            Function<FeedStatus.Id, Optional<Stop>> stops) {
        FeedStatus.Id id = new FeedStatus.Id(table.name(), Part.ROWS);
        String topic = table.publish().rows().orElseThrow().topic();
        try {
            Origin origin = checkpoints.of(table.name()).map(Checkpoint::rows).orElse(null);
            if (origin == null) {
                return status(id, topic, table.deltaLog(), null, Optional.empty());
            }
            Optional<Cursor> cursor = cursors.of(table.name()).filter(stored -> !stored.isMovedBy(origin));
            long version = cursor.map(Cursor::completeVersion).orElse(origin.start() - 1);
            long epoch = cursor.map(Cursor::epoch).orElse(origin.epoch());
            return status(
                    id, topic, table.deltaLog(), version, stops.apply(id).filter(stop -> holds(stop, version, epoch)));
        } catch (DeltafeedException e) {
            return FeedStatus.of(id, topic, null, null, 0, null, Problem.of(e, id.table(), id.part()));
        }
    }

    private static boolean holds(Stop stop, @Nullable Long version, long epoch) {
        return Objects.equals(stop.version(), version) && stop.epoch() == epoch;
    }

    private static FeedStatus status(
            FeedStatus.Id id, String topic, DeltaTable deltaLog, @Nullable Long version, Optional<Stop> stop) {
        Problem problem = stop.map(Stop::problem).orElse(null);
        Long latest = null;
        long lagMillis = 0;
        try {
            latest = deltaLog.latestVersion();
            if (version != null && version < latest) {
                lagMillis = System.currentTimeMillis()
                        - deltaLog.commit(version + 1).timestampMillis();
            }
        } catch (DeltafeedException e) {
            problem = problem != null ? problem : Problem.of(e, id.table(), id.part());
        }
        return FeedStatus.of(id, topic, version, latest, lagMillis, null, problem);
    }
}
