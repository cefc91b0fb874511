package io.deltafeed.publisher.rows;

import static java.util.Objects.requireNonNull;

import io.deltafeed.config.RowsConfig;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.Sequence;
import io.deltafeed.publisher.kafka.Cluster;
import io.deltafeed.publisher.kafka.TopicInfo;
import io.deltafeed.publisher.kafka.TopicReader;
import io.deltafeed.publisher.kafka.TopicSettings;
import io.deltafeed.publisher.kafka.Topics;
import io.deltafeed.publisher.table.Checkpoint;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** A {@link TopicAccess} of a partition of the real cluster. */
final class KafkaTopicAccess implements TopicAccess {

    private final Cluster cluster;
    private final TopicPartition partition;
    private final long nanos = System.nanoTime();
    private @Nullable Map<String, byte[]> checkpoints;

    KafkaTopicAccess(Cluster cluster, TopicPartition partition) {
        this.cluster = cluster;
        this.partition = partition;
    }

    @Override
    public synchronized boolean hasOverruled(String table, Checkpoint checkpoint) {
        if (checkpoints == null) {
            checkpoints = cluster.reader().lastValues(List.of(partition), TopicReader.End.STABLE);
        }
        byte[] last = checkpoints.get(table);
        try {
            return last != null
                    && Checkpoint.fromJson(last).rows().epoch()
                            > checkpoint.rows().epoch();
        } catch (DeltafeedException unreadable) {
            // A move replaces that checkpoint, so the next attempt has to read the partition again.
            checkpoints = null;
            throw unreadable;
        }
    }

    @Override
    public TopicInfo ensureTopic(RowsConfig rows) {
        return cluster.topics().ensure(rows.topic(), rows.partitions(), TopicSettings.of(rows));
    }

    @Override
    public TopicInfo ensureTopic(String name, TopicSettings settings) {
        return topic(name).orElseGet(() -> cluster.topics().ensure(name, 1, settings));
    }

    @Override
    public Optional<TopicInfo> topic(String name) {
        return cluster.topics().find(name);
    }

    @Override
    public void requireWritable(String topic) {
        cluster.topics().requireWritable(topic);
    }

    @Override
    public boolean hasRefused(String topic) {
        return cluster.topics().refusals().has(topic);
    }

    @Override
    public boolean holdsEvents(TopicInfo topic, String table) {
        return cluster.holds(topic, EventRecords::tableOf, table, nanos);
    }

    @Override
    public Optional<String> anotherTableIn(TopicInfo topic, String table) {
        return cluster.anotherTableIn(topic, EventRecords::tableOf, table, nanos);
    }

    @Override
    public List<Long> endOffsets(TopicInfo topic) {
        List<TopicPartition> partitions = Topics.partitionsOf(topic);
        Map<TopicPartition, Long> ends =
                cluster.topics().offsets(partitions, OffsetSpec.latest(), IsolationLevel.READ_UNCOMMITTED);
        return partitions.stream().map(each -> requireNonNull(ends.get(each))).toList();
    }

    @Override
    public Sequence<ConsumerRecords<byte[], byte[]>> scan(TopicInfo topic) {
        return cluster.reader().scan(topic);
    }
}
