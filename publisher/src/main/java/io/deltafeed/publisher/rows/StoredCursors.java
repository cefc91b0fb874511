package io.deltafeed.publisher.rows;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.publisher.kafka.Cluster;
import io.deltafeed.publisher.kafka.TopicReader;
import io.deltafeed.publisher.kafka.Topics;
import io.deltafeed.publisher.status.Remedy;
import io.deltafeed.publisher.table.Cursor;
import java.util.Map;
import java.util.Optional;

/** Every table's cursor, read from outside the topology: a running publisher may be further on already. */
public final class StoredCursors {
    private final Map<String, byte[]> byTable;

    public StoredCursors(Cluster cluster) {
        this.byTable = cluster.findCheckpointTopic()
                .map(checkpoints -> new RowTopics(cluster.name(), checkpoints.partitions()))
                .flatMap(names -> cluster.topics().describe(names.cursors()))
                .map(topic -> cluster.reader().lastValues(Topics.partitionsOf(topic), TopicReader.End.STABLE))
                .orElse(Map.of());
    }

    /** Fails with {@code POSITION_UNSAFE} if it cannot be understood. */
    public Optional<Cursor> of(String table) {
        return Optional.ofNullable(byTable.get(table)).map(stored -> parse(table, stored));
    }

    /** As {@link Cursor#fromJson}, but a failure also gives the command that replaces the cursor. */
    public static Cursor parse(String table, byte[] stored) {
        try {
            return Cursor.fromJson(stored);
        } catch (DeltafeedException e) {
            throw e.withRemedy(Remedy.withoutCursor(table));
        }
    }
}
