package io.deltafeed.connect;

import java.util.Optional;
import java.util.Locale;
/**
 * What the structs must allow for, so that the converter's records can be read back.
 *
 * @param needsAvroNames whether the names of schemas may have only what Avro allows. An Avro converter writes a namespace
 *     such as {@code lake.default.order-items} as it is, and then no consumer can read it.
 */
record Conversion(NotFinite notFinite, boolean needsAvroNames) {
    /** What becomes of NaN and the infinities. Kafka's {@code JsonConverter} writes them as text, and reads that text as 0. */
    enum NotFinite {
        STOP,
        NULL,
        SEND
    }

    /** A connector is not told the worker's own converter. That is usually the one for JSON. */
    static Conversion of(Optional<String> converter, Optional<NotFinite> chosen) {
        boolean mayBeJson = converter.orElse("json").toLowerCase(Locale.ROOT).contains("json");
        return new Conversion(chosen.orElse(mayBeJson ? NotFinite.STOP : NotFinite.SEND), !mayBeJson);
    }
}
