package io.deltafeed.publisher.verify;

import io.deltafeed.publisher.kafka.Cluster;
import io.deltafeed.publisher.kafka.TopicInfo;
import io.deltafeed.publisher.kafka.TopicReader;
import io.deltafeed.publisher.kafka.Topics;
import io.deltafeed.publisher.rows.RowTopics;
import io.deltafeed.publisher.rows.StoredCursors;
import io.deltafeed.publisher.table.Checkpoint;
import io.deltafeed.publisher.table.Cursor;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.common.TopicPartition;

/**
 * One table's checkpoint and cursor as they are now. Each look waits for the open transactions, since a transaction
 * becomes visible in one partition before another. So a position is never behind a record that was read before it.
 */
final class Positions {
    private final Cluster cluster;
    private final String table;
    private final Map<TopicPartition, Long> reached = new HashMap<>();
    private final Map<TopicPartition, byte[]> lastValues = new HashMap<>();

    Positions(Cluster cluster, String table) {
        this.cluster = cluster;
        this.table = table;
    }

    TopicInfo checkpointTopic() {
        return cluster.findCheckpointTopic().orElseThrow(Positions::notPublished);
    }

    Checkpoint checkpoint() {
        return Checkpoint.fromJson(lastValueIn(checkpointTopic()));
    }

    Cursor cursor() {
        String name = new RowTopics(cluster.name(), checkpointTopic().partitions()).cursors();
        return StoredCursors.parse(
                table, lastValueIn(cluster.topics().describe(name).orElseThrow(Positions::notPublished)));
    }

    static Unsettled notPublished() {
        return new Unsettled("No version has been published yet. 'deltafeed status' says why.");
    }

    private byte[] lastValueIn(TopicInfo topic) {
        TopicPartition home = new TopicPartition(topic.name(), Topics.partitionOf(table, topic.partitions()));
        reached.putAll(cluster.reader().read(List.of(home), Map.copyOf(reached), TopicReader.End.LOG_END, record -> {
            if (table.equals(record.key())) {
                lastValues.compute(home, (partition, earlier) -> record.value());
            }
        }));
        return Optional.ofNullable(lastValues.get(home)).orElseThrow(Positions::notPublished);
    }
}
