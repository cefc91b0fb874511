package io.deltafeed.connect;

import java.util.function.BiFunction;
import org.apache.kafka.connect.data.Schema;
import org.jspecify.annotations.Nullable;

/**
 * Makes the objects that a converter is given, for events that have the same schemas. Thread-safe.
 *
 * @param keySchema null for a table without keys
 */
record Unpacker(
        @Nullable Schema keySchema, Schema valueSchema, BiFunction<byte @Nullable [], byte[], Contents> contents) {
    record Contents(@Nullable Object key, Object value) {}

    /** For events that are JSON text already. */
    static final Unpacker BYTES =
            new Unpacker(Schema.OPTIONAL_BYTES_SCHEMA, Schema.OPTIONAL_BYTES_SCHEMA, Contents::new);
}
