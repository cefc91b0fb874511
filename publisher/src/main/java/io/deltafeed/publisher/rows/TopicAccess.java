package io.deltafeed.publisher.rows;

import io.deltafeed.config.RowsConfig;
import io.deltafeed.core.Sequence;
import io.deltafeed.publisher.kafka.TopicInfo;
import io.deltafeed.publisher.kafka.TopicSettings;
import io.deltafeed.publisher.table.Checkpoint;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecords;

/**
 * Kafka as it is seen by whoever has just taken over the rows of one checkpoint partition. Each call may wait for the
 * cluster. Thread-safe.
 */
interface TopicAccess {
    /**
     * Whether a move had already replaced that checkpoint when the partition was taken over. The topology meets the
     * checkpoints one by one, and must not start from such an old one.
     */
    boolean hasOverruled(String table, Checkpoint checkpoint);

    /** Creates it if it is absent. */
    TopicInfo ensureTopic(RowsConfig rows);

    /** Describes a topic as {@link #topic} does, or creates it with one partition. */
    TopicInfo ensureTopic(String name, TopicSettings settings);

    /** Describes a topic. The answer may be a few seconds old. */
    Optional<TopicInfo> topic(String name);

    void requireWritable(String topic);

    /** Whether the topic has made a transaction fail, and has not taken one since. This does not wait. */
    boolean hasRefused(String topic);

    /** Whether a topic held committed events of a table when the partition was taken over, or since. */
    boolean holdsEvents(TopicInfo topic, String table);

    /** Any other table of which that is true. */
    Optional<String> anotherTableIn(TopicInfo topic, String table);

    /** The end offset of each of the topic's partitions, in order. */
    List<Long> endOffsets(TopicInfo topic);

    /** All that has been committed so far, a few records at a time. */
    Sequence<ConsumerRecords<byte[], byte[]>> scan(TopicInfo topic);
}
