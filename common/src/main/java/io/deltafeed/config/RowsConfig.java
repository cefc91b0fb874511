package io.deltafeed.config;

import java.util.List;

/**
 * How one table's changed rows go to Kafka.
 *
 * @param partitions of the topic, if it has to be created
 * @param keys empty for events without a key
 * @param columns empty for all of them; otherwise they include the keys
 */
public record RowsConfig(String topic, int partitions, List<String> keys, List<String> columns, EventForm form) {
    public RowsConfig {
        keys = List.copyOf(keys);
        columns = List.copyOf(columns);
    }

    /** With that format's defaults. */
    public RowsConfig(String topic, int partitions, List<String> keys, List<String> columns, Format format) {
        this(topic, partitions, keys, columns, EventForm.of(format));
    }

    public Format format() {
        return form.format();
    }

    public enum Format {
        JSON,
        /** With the schema that Kafka Connect's {@code JsonConverter} needs. */
        CONNECT_JSON,
        /** In Confluent's wire format, with the schema in a registry. */
        AVRO
    }
}
