package io.deltafeed.sharing;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.runtime.HeapPlan;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.exc.StreamConstraintsException;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The JSON lines of an answer. No line can take more memory than one action of a log may. */
final class JsonStream {
    /** A tree is many times as large as a text of small values. */
    private static final JsonMapper TREES = JsonMapper.builder(JsonFactory.builder()
                    .streamReadConstraints(StreamReadConstraints.builder()
                            .maxStringLength(HeapPlan.MAX_ACTION_CHARS)
                            .maxTokenCount(HeapPlan.MAX_ACTION_CHARS / 32)
                            .build())
                    .build())
            .build();

    private final InputStream in;
    private final byte[] buffer = new byte[32 << 10];
    private int start;
    private int end;
    private long bytesRead;

    JsonStream(InputStream in) {
        this.in = in;
    }

    /** Reads an answer that is one value, on any number of lines. */
    static JsonNode whole(InputStream in) throws IOException {
        byte[] bytes = in.readNBytes(HeapPlan.MAX_ACTION_CHARS + 1);
        requireWithinLimit(bytes.length);
        return parse(bytes).orElseThrow(() -> new MalformedAnswer("it is not JSON"));
    }

    /** The next line that is not blank, or null at the end. */
    @Nullable
    JsonNode next() throws IOException {
        for (boolean isEnded = true; isEnded; ) {
            ByteArrayOutputStream line = new ByteArrayOutputStream(1 << 10);
            isEnded = readLine(line);
            JsonNode value = parse(line.toByteArray()).orElse(null);
            if (value == null && !isEnded && line.toByteArray()[0] == '{') {
                throw new EOFException("The answer ends inside a line.");
            } else if (value == null) {
                throw new MalformedAnswer("a line is not JSON");
            } else if (!value.isMissingNode()) {
                return value;
            }
        }
        return null;
    }

    long bytesRead() {
        return bytesRead;
    }

    /** Returns false if the stream ends before a newline. */
    private boolean readLine(ByteArrayOutputStream line) throws IOException {
        while (start < end || fill()) {
            int stop = start;
            while (stop < end && buffer[stop] != '\n') {
                stop++;
            }
            line.write(buffer, start, stop - start);
            requireWithinLimit(line.size());
            start = stop + 1;
            if (stop < end) {
                return true;
            }
        }
        return false;
    }

    private boolean fill() throws IOException {
        start = 0;
        end = Math.max(0, in.read(buffer));
        bytesRead += end;
        return end > 0;
    }

    /** The parser's own message is dropped, since it quotes the text. */
    private static Optional<JsonNode> parse(byte[] json) {
        try {
            return Optional.of(TREES.readTree(json));
        } catch (StreamConstraintsException e) {
            throw tooLarge();
        } catch (JacksonException e) {
            return Optional.empty();
        }
    }

    private static void requireWithinLimit(int bytes) {
        if (bytes > HeapPlan.MAX_ACTION_CHARS) {
            throw tooLarge();
        }
    }

    private static DeltafeedException tooLarge() {
        return ErrorCode.LIMIT_EXCEEDED.error(String.format(
                Locale.ROOT,
                "A line of the share's answer has more than %,d bytes, a 64th of the heap, or too many values. Raise -Xmx.",
                HeapPlan.MAX_ACTION_CHARS));
    }
}
