package io.deltafeed.lines;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.actions.FileStats;
import io.deltafeed.core.Json;
import io.deltafeed.core.JsonBytes;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class FieldsTest {
    private static final String AWKWARD = "\"\\/{}\n\t\0\u001f\u007f\u0085\u00e9\u0141\u2028\ud83d\ude00";

    private final Random random = new Random(6);

    @Test
    void writesTheBytesThatJacksonDoes() {
        for (int round = 0; round < 2000; round++) {
            JsonBytes out = new JsonBytes();
            Fields fields = new Fields(out);
            Map<String, String> map = new LinkedHashMap<>();
            for (int entries = random.nextInt(3); entries > 0; entries--) {
                map.put(text(), random.nextBoolean() ? null : text());
            }
            String text = text();
            long number = round == 0 ? Long.MIN_VALUE : random.nextLong() >> random.nextInt(64);
            Map<String, Object> expected = new LinkedHashMap<>();
            expected.put("inner", Map.of("text", text));
            expected.put("number", number);
            expected.put("flag", number > 0);
            expected.put("texts", List.of(text, ""));
            expected.put("map", map);
            expected.put("stats", text);

            fields.open().text("absent", null).open("inner").text("text", text).close();
            fields.number("number", number).flag("flag", number > 0).texts("texts", List.of(text, ""));
            fields.textMap("map", map).stats(new FileStats(text)).close();

            assertThat(new String(out.array(), 0, out.size(), UTF_8))
                    .isEqualTo(new String(Json.MAPPER.writeValueAsBytes(expected), UTF_8));
        }
    }

    /** Plain but for a few characters, or none. Some are longer than the buffer. */
    private String text() {
        StringBuilder text = new StringBuilder("a{".repeat(random.nextInt(random.nextInt(50) == 0 ? 3000 : 4)));
        for (int left = random.nextInt(3); left > 0; left--) {
            text.insert(random.nextInt(text.length() + 1), AWKWARD.charAt(random.nextInt(AWKWARD.length())));
        }
        return text.toString();
    }
}
