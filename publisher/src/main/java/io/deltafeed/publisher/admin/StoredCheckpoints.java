package io.deltafeed.publisher.admin;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.publisher.kafka.Cluster;
import io.deltafeed.publisher.kafka.TopicInfo;
import io.deltafeed.publisher.kafka.TopicReader;
import io.deltafeed.publisher.kafka.Topics;
import io.deltafeed.publisher.table.Checkpoint;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Every table's checkpoint, read without fencing anyone: a running publisher may be further on already. */
final class StoredCheckpoints {
    /** A table has several once the topic has gained partitions. */
    private final Map<String, Map<Integer, byte[]>> byTableAndPartition = new HashMap<>();

    private final int partitions;

    StoredCheckpoints(Cluster cluster) {
        Optional<TopicInfo> found = cluster.findCheckpointTopic();
        this.partitions = found.map(TopicInfo::partitions).orElse(0);
        found.ifPresent(topic -> cluster.reader()
                .read(
                        Topics.partitionsOf(topic),
                        Map.of(),
                        TopicReader.End.STABLE,
                        record -> byTableAndPartition
                                .computeIfAbsent(record.key(), table -> new HashMap<>())
                                .compute(record.partition(), (partition, earlier) -> record.value())));
    }

    /** @throws DeltafeedException if it cannot be understood */
    Optional<Checkpoint> of(String table) {
        return newest(byTableAndPartition.getOrDefault(table, Map.of()).values().stream()
                .map(Checkpoint::fromJson)
                .toList());
    }

    /** How many the checkpoint topic has. */
    int partitions() {
        return partitions;
    }

    List<Integer> partitionsOf(String table) {
        return List.copyOf(byTableAndPartition.getOrDefault(table, Map.of()).keySet());
    }

    /** Only a move takes a table to another partition, and that raises an epoch. */
    static Optional<Checkpoint> newest(List<Checkpoint> checkpoints) {
        return checkpoints.stream()
                .max(Comparator.comparingLong(
                        found -> found.lines().epoch() + found.rows().epoch()));
    }
}
