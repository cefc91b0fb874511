package io.deltafeed.config;

import java.util.List;

/**
 * How one table's changed rows go to Kafka.
 *
 * @param partitions of the topic, if it has to be created
 * @param keys empty for events without a key
 * @param columns empty for all of them; otherwise they include the keys
 * @param heals whether a topic with keys gets a snapshot by itself once its earlier records are out of date
 */
public record RowsConfig(
        String topic,
        int partitions,
        List<String> keys,
        List<String> columns,
        EventForm form,
        DuplicateKeys duplicateKeys,
        boolean heals) {
    public RowsConfig {
        keys = List.copyOf(keys);
        columns = List.copyOf(columns);
    }

    /** With that format's defaults. */
    public RowsConfig(String topic, int partitions, List<String> keys, List<String> columns, Format format) {
        this(topic, partitions, keys, columns, EventForm.of(format), DuplicateKeys.STOP, true);
    }

    public Format format() {
        return form.format();
    }

    /** What happens where different rows have one key. */
    public enum DuplicateKeys {
        STOP,
        /** The last row wins. */
        ALLOW
    }

    public enum Format {
        JSON,
        /** With the schema that Kafka Connect's {@code JsonConverter} needs. */
        CONNECT_JSON,
        /** In Confluent's wire format, with the schema in a registry. */
        AVRO
    }
}
