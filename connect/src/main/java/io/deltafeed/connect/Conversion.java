package io.deltafeed.connect;

import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What the records must allow for, so that whatever the converter writes can be read back.
 *
 * @param takesBytes whether it passes bytes on, and so is given each event as JSON text in the place of a struct
 * @param needsAvroNames whether the names of schemas may have only what Avro allows. An Avro converter writes a namespace
 *     such as {@code lake.default.order-items} as it is, and then no consumer can read it.
 */
record Conversion(boolean takesBytes, NotFinite notFinite, boolean needsAvroNames) {
    /** What becomes of NaN and the infinities. Kafka's {@code JsonConverter} writes them as text, and reads that text as 0. */
    enum NotFinite {
        STOP,
        NULL,
        SEND
    }

    /** A connector is not told the worker's own converter, which is usually the one for JSON. */
    static Conversion of(@Nullable String converter, Optional<NotFinite> chosen) {
        boolean mayBeJson =
                converter == null || converter.toLowerCase(Locale.ROOT).contains("json");
        return new Conversion(
                isForBytes(converter), chosen.orElse(mayBeJson ? NotFinite.STOP : NotFinite.SEND), !mayBeJson);
    }

    /** The worker also takes a converter's short name. */
    static boolean isForBytes(@Nullable String converter) {
        return converter != null && converter.strip().matches("(.*\\.)?ByteArray(Converter)?");
    }
}
