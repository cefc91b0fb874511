package io.deltafeed.publisher.rows;

import io.deltafeed.config.RowsConfig;
import io.deltafeed.publisher.kafka.TopicInfo;
import io.deltafeed.publisher.table.Checkpoint;
import java.util.Optional;

/**
 * Kafka as it is seen by whoever has just taken over the rows of one checkpoint partition. Each call may wait for the
 * cluster. Thread-safe.
 */
interface Takeover {
    /**
     * Whether a move had already replaced that checkpoint when the partition was taken over. The topology meets the
     * checkpoints one by one, and must not start from such an old one.
     */
    boolean hasOverruled(String table, Checkpoint checkpoint);

    /** Creates it if it is absent. */
    TopicInfo ensureTopic(RowsConfig rows);

    /** As it was within the last few seconds. */
    Optional<TopicInfo> topic(String name);

    void requireWritable(String topic);

    /** Whether a topic held committed events of a table when the partition was taken over, or since. */
    boolean holdsEvents(TopicInfo topic, String table);
}
