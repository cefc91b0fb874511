package io.deltafeed.publisher.rows.cursor;

import java.util.List;

/**
 * What a cursor's position depends on.
 *
 * @param topicId differs if the topic is deleted and created again
 * @param partitions of the topic; they decide where each key goes, or the whole table if it has no keys
 * @param keys in lower case, as are the columns
 */
public record RowTarget(
        String topic,
        String topicId,
        int partitions,
        List<String> keys,
        List<String> columns,
        String feed,
        String format) {

    public RowTarget {
        keys = List.copyOf(keys);
        columns = List.copyOf(columns);
    }

    public RowTarget withColumns(List<String> changed) {
        return new RowTarget(topic, topicId, partitions, keys, changed, feed, format);
    }
}
