package io.deltafeed.publisher.lines;

import io.deltafeed.config.PublishConfig;
import io.deltafeed.log.LogHead;
import io.deltafeed.publisher.kafka.TopicInfo;
import io.deltafeed.publisher.table.Checkpoint;
import io.deltafeed.publisher.table.Target;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Kafka as the owner of one checkpoint partition sees it. Opening one fences every earlier owner of the partition and
 * only then reads its checkpoints, so they are final until this owner changes them.
 */
public interface TransactionLog extends AutoCloseable {
    /** The table's last committed checkpoint, whether an earlier owner or this one wrote it. */
    @Nullable
    Checkpoint checkpoint(String table);

    /** Whether that checkpoint is known to be at this very commit. That spares a restart the download of each table's last commit. */
    boolean wasWrittenAt(String table, LogHead head);

    /**
     * Commits batches of different tables in one transaction, and returns what it has committed. If Kafka is slow, that is
     * only the first batches, or their first lines with the checkpoint after them. After a passing failure the outcome is
     * unknown, and this log must not be used again. After any other, nothing was written. One thread at a time.
     */
    List<LineBatch> commit(List<LineBatch> batches);

    /** Where a table's lines would go if it started now. Creates the topic if it is absent. */
    Target newTarget(String table, PublishConfig publish);

    /** Describes a topic. The answer may be a few seconds old. */
    Optional<TopicInfo> topic(String name);

    int checkpointPartitions();

    /** Whether a topic held committed lines of a table when this log was opened, or since. */
    boolean holdsLines(TopicInfo topic, String table);

    /** Whether another partition holds the table's checkpoint, as it does once partitions have been added. */
    boolean holdsCheckpointElsewhere(String table);

    @Override
    void close();
}
