package io.deltafeed.config;

/** How a changed row is written as bytes. */
public record EventForm(RowsConfig.Format format, Envelope envelope, TimestampForm timestamps, Nested nested) {
    public EventForm {
        if (format == RowsConfig.Format.JSON && timestamps != TimestampForm.TEXT) {
            throw new IllegalArgumentException("plain JSON has its timestamps as text");
        }
    }

    /** With that format's defaults. */
    public static EventForm of(RowsConfig.Format format) {
        TimestampForm timestamps = switch (format) {
            case JSON -> TimestampForm.TEXT;
            case CONNECT_JSON -> TimestampForm.MILLIS;
            case AVRO -> TimestampForm.MICROS;
        };
        return new EventForm(format, Envelope.DEBEZIUM, timestamps, Nested.NATIVE);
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

    public enum Nested {
        NATIVE,
        /** Structs, arrays and maps as JSON text. */
        JSON
    }
}
