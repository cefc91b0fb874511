package io.deltafeed.rows;

/**
 * How a changed row is written as bytes.
 *
 * @param tableInKey whether each key also has the field {@code _table}, so that tables can share a topic
 */
public record EventForm(
        Format format, Envelope envelope, TimestampForm timestamps, Nested nested, Nan nan, boolean tableInKey) {
    public EventForm {
        if (format == Format.JSON && timestamps != TimestampForm.TEXT) {
            throw new IllegalArgumentException("plain JSON has its timestamps as text");
        }
    }

    /** With that format's defaults. */
    public static EventForm of(Format format) {
        TimestampForm timestamps = switch (format) {
            case JSON -> TimestampForm.TEXT;
            case CONNECT_JSON, AVRO -> TimestampForm.MICROS;
        };
        return new EventForm(format, Envelope.DEBEZIUM, timestamps, Nested.NATIVE, Nan.STOP, false);
    }

    public enum Format {
        JSON,
        /** With the schema that Kafka Connect's {@code JsonConverter} needs. */
        CONNECT_JSON,
        /** In Confluent's wire format, with the schema in a registry. */
        AVRO
    }

    public enum Envelope {
        /** The row before and after, with {@code op} and {@code source}. */
        DEBEZIUM,
        /** The row's columns beside the three of Delta's own change feed. */
        FLAT
    }

    public enum TimestampForm {
        MILLIS,
        MICROS,
        /** ISO 8601. */
        TEXT
    }

    /** What becomes of NaN in a format that cannot hold it. */
    public enum Nan {
        STOP,
        NULL
    }

    public enum Nested {
        NATIVE,
        /** Structs, arrays and maps as JSON text. */
        JSON
    }
}
