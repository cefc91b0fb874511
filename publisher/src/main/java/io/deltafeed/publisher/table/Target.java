package io.deltafeed.publisher.table;

import io.deltafeed.config.PublishConfig;
import io.deltafeed.core.Feed;
import io.deltafeed.core.LineFormat;
import java.util.Locale;

/**
 * What a position depends on. If any of it changes, going on from the position could repeat or lose records.
 *
 * @param topicId differs if the topic is deleted and created again
 * @param partition kept when the topic gains partitions, so that the table's records stay in order
 * @param format {@code delta} or {@code parquet}
 * @param feed {@code changes}, {@code files} or {@code auto}
 * @param checkpointPartitions of the checkpoint topic, which decide the table's transactional id
 */
public record Target(
        String topic, String topicId, int partition, String format, String feed, int checkpointPartitions) {
    /** How a {@link LineFormat} or a {@link Feed} is spelled here and in the configuration. */
    public static String spell(Enum<?> setting) {
        return setting.name().toLowerCase(Locale.ROOT);
    }

    /** The target of a table whose lines are off. */
    public static Target withoutTopic(PublishConfig publish, int checkpointPartitions) {
        return new Target("", "", 0, spell(publish.format()), spell(publish.feed()), checkpointPartitions);
    }

    public Target in(int otherPartition) {
        return new Target(topic, topicId, otherPartition, format, feed, checkpointPartitions);
    }
}
