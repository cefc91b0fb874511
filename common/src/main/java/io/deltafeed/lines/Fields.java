package io.deltafeed.lines;

import io.deltafeed.actions.FileStats;
import io.deltafeed.core.Json;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.io.NumberOutput;

/**
 * Writes the fields of JSON objects, and leaves out those that are null. A generator would take half of a line's time,
 * so names and plain text are copied straight to bytes, and Jackson gets only what needs escaping.
 */
final class Fields {
    private static final int LONGEST_LONG = 20;

    /** Not zero for the Latin-1 characters that need no escape. */
    private static final byte[] PLAIN = new byte[256];

    static {
        Arrays.fill(PLAIN, ' ', '~' + 1, (byte) 1);
        PLAIN['"'] = 0;
        PLAIN['\\'] = 0;
    }

    private byte[] bytes = new byte[1024];
    private int size;

    /** Removes and returns what has been written. */
    byte[] take() {
        byte[] written = Arrays.copyOf(bytes, size);
        size = 0;
        return written;
    }

    Fields open() {
        return put('{');
    }

    Fields open(String name) {
        return name(name).open();
    }

    Fields close() {
        return put('}');
    }

    Fields text(String name, @Nullable String value) {
        return value == null ? this : name(name).quoted(value);
    }

    Fields number(String name, long value) {
        name(name).reserve(LONGEST_LONG);
        size = NumberOutput.outputLong(value, bytes, size);
        return this;
    }

    Fields number(String name, @Nullable Number value) {
        return value == null ? this : number(name, value.longValue());
    }

    Fields flag(String name, @Nullable Boolean value) {
        return value == null ? this : name(name).put(value.toString());
    }

    Fields texts(String name, @Nullable List<String> values) {
        return values == null ? this : name(name).put(Json.MAPPER.writeValueAsBytes(values));
    }

    /** A null inside the map is written: it is a partition's value. */
    Fields textMap(String name, @Nullable Map<String, @Nullable String> values) {
        if (values == null) {
            return this;
        }
        open(name);
        values.forEach((key, value) -> separate().quoted(key).put(':').quoted(value));
        return close();
    }

    Fields stats(@Nullable FileStats stats) {
        if (stats != null) {
            name("stats").reserve(stats.quotedLength());
            size = stats.copyQuoted(bytes, size);
        }
        return this;
    }

    /** Names are constants of the protocol, which need no escapes. */
    private Fields name(String name) {
        return separate().put('"').put(name).put('"').put(':');
    }

    private Fields separate() {
        return bytes[size - 1] == '{' ? this : put(',');
    }

    private Fields quoted(@Nullable String text) {
        return text != null && isPlain(text) ? put('"').put(text).put('"') : put(Json.MAPPER.writeValueAsBytes(text));
    }

    private static boolean isPlain(String text) {
        for (int i = 0; i < text.length(); i++) {
            char next = text.charAt(i);
            if (next >= PLAIN.length || PLAIN[next] == 0) {
                return false;
            }
        }
        return true;
    }

    private Fields put(char ascii) {
        reserve(1);
        bytes[size++] = (byte) ascii;
        return this;
    }

    @SuppressWarnings("deprecation") // It takes each character's low byte, which is right for ASCII, in one copy.
    private Fields put(String ascii) {
        reserve(ascii.length());
        ascii.getBytes(0, ascii.length(), bytes, size);
        size += ascii.length();
        return this;
    }

    private Fields put(byte[] json) {
        reserve(json.length);
        System.arraycopy(json, 0, bytes, size, json.length);
        size += json.length;
        return this;
    }

    private void reserve(int more) {
        if (more > bytes.length - size) {
            bytes = Arrays.copyOf(bytes, Math.max(size + more, 2 * bytes.length));
        }
    }
}
