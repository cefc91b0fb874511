package io.deltafeed.config;

import java.util.List;

/**
 * How one table's changed rows go to Kafka.
 *
 * @param partitions of the topic, if it has to be created
 * @param keys empty for events without a key
 * @param columns empty for all of them; otherwise they include the keys
 */
public record RowsConfig(String topic, int partitions, List<String> keys, List<String> columns, Format format) {
    public RowsConfig {
        keys = List.copyOf(keys);
        columns = List.copyOf(columns);
    }

    public enum Format {
        JSON,
        /** With the schema that Kafka Connect's {@code JsonConverter} needs. */
        CONNECT_JSON
    }
}
