package io.deltafeed.core;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class JsonLineWriterTest {
    private static final List<String> PIECES = List.of("a", "é", "\u2028", "\u0085", "中", "😀", "\"", "plain words ");

    @Test
    void linesOfAnyLengthAreTheTextOrWhatJacksonMakesOfIt() throws IOException {
        Random random = new Random(1);
        ByteArrayOutputStream utf8 = new ByteArrayOutputStream();
        ByteArrayOutputStream ascii = new ByteArrayOutputStream();
        List<JsonLineWriter> writers = List.of(JsonLineWriter.utf8(utf8), JsonLineWriter.ascii(ascii));
        StringBuilder asGiven = new StringBuilder();
        StringBuilder escaped = new StringBuilder();
        for (int line = 0; line < 200; line++) {
            String text = random.ints(random.nextInt(1 << random.nextInt(17)), 0, 1 + random.nextInt(PIECES.size()))
                    .mapToObj(PIECES::get)
                    .collect(joining());
            byte[] json = new JsonBytes().raw("..").string(text).raw("..").take();
            for (JsonLineWriter writer : writers) {
                writer.write(json, 2, json.length - 2);
                writer.endLine();
            }
            asGiven.append(new String(json, 2, json.length - 4, UTF_8)).append('\n');
            escaped.append(Json.MAPPER.writeValueAsString(text)).append('\n');
        }
        for (JsonLineWriter writer : writers) {
            writer.flush();
        }

        assertThat(utf8.toByteArray()).isEqualTo(asGiven.toString().getBytes(UTF_8));
        assertThat(ascii.toByteArray()).isEqualTo(escaped.toString().getBytes(US_ASCII));
    }
}
