package io.deltafeed.core;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class JsonEscaperTest {
    @Test
    void linesSpellEveryCharacterAsJacksonDoes() {
        for (int code = 0; code <= Character.MAX_VALUE; code++) {
            String text = "a" + (char) code;
            byte[] expected = Json.MAPPER.writeValueAsBytes(text);
            assertThat(Json.quote(text)).isEqualTo(expected);
            assertThat(new JsonBytes().asciiString(text).take()).isEqualTo(expected);
        }
    }

    @Test
    void rowEventsNumberMostControlCharactersAndKeepUtf8() {
        byte[] written = new JsonBytes()
                .string("\"\\/\n\r\t\b\f\0\037\177é😀")
                .string("")
                .take();

        assertThat(new String(written, UTF_8))
                .isEqualTo("\"\\\"\\\\/\\n\\r\\t\\u0008\\u000c\\u0000\\u001f\177é😀\"\"\"");
    }

    @Test
    void escapesMayOutgrowTheBuffer() {
        byte[] written = new JsonBytes().raw('[').string("\1".repeat(200)).take();

        assertThat(new String(written, UTF_8)).isEqualTo("[\"" + "\\u0001".repeat(200) + "\"");
    }
}
