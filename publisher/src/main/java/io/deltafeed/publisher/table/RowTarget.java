package io.deltafeed.publisher.table;

import io.deltafeed.config.RowsConfig;
import java.util.List;
import java.util.Locale;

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

    /** Under the table's settings of now. */
    public static RowTarget of(PublishedTable table, String topicId, int partitions) {
        RowsConfig rows = table.rows();
        return new RowTarget(
                rows.topic(),
                topicId,
                partitions,
                lowerCase(rows.keys()),
                lowerCase(rows.columns()),
                Target.spell(table.publish().feed()),
                Target.spell(rows.format()).replace('_', '-'));
    }

    private static List<String> lowerCase(List<String> names) {
        return names.stream().map(name -> name.toLowerCase(Locale.ROOT)).toList();
    }

    RowTarget withColumns(List<String> changed) {
        return new RowTarget(topic, topicId, partitions, keys, changed, feed, format);
    }
}
