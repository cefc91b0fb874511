package io.deltafeed.core;

import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.core.json.JsonWriteFeature;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.json.JsonMapper;

/** JSON as deltafeed reads and writes it. */
public final class Json {
    /**
     * Writes ASCII only, because the Python client splits lines at U+2028 and U+0085. Ignores unknown fields, so that
     * a later release may add some.
     */
    public static final JsonMapper MAPPER = JsonMapper.builder(JsonFactory.builder()
                    .enable(JsonWriteFeature.ESCAPE_NON_ASCII)
                    .streamReadConstraints(StreamReadConstraints.builder()
                            .maxStringLength(64 << 20)
                            .build())
                    .build())
            .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
            .build();

    private Json() {}

    /** The bytes that {@link #MAPPER} writes for a string, but faster where the text is ASCII. */
    public static byte[] quote(String text) {
        return JsonEscaper.quoteAscii(text);
    }
}
