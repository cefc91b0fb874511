package io.deltafeed.core;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.Base64;
import tools.jackson.core.io.NumberOutput;

/**
 * A reusable buffer of UTF-8 JSON. Unlike a generator it keeps no context, so that column names and partition values
 * can be encoded once for a file and copied for each row.
 */
public final class JsonBytes {
    private static final byte[] NULL = {'n', 'u', 'l', 'l'};
    private static final int LONGEST_LONG = 20;

    private byte[] bytes = new byte[256];
    private int size;

    public int size() {
        return size;
    }

    public boolean endsWith(char ascii) {
        return size > 0 && bytes[size - 1] == ascii;
    }

    /** Removes and returns what was written from {@code start} on. */
    public byte[] cut(int start) {
        byte[] tail = Arrays.copyOfRange(bytes, start, size);
        size = start;
        return tail;
    }

    /** Removes and returns everything. */
    public byte[] take() {
        return cut(0);
    }

    public JsonBytes raw(char ascii) {
        reserve(1);
        bytes[size++] = (byte) ascii;
        return this;
    }

    @SuppressWarnings("deprecation") // It takes each character's low byte, which is right for ASCII, in one copy.
    public JsonBytes raw(String ascii) {
        reserve(ascii.length());
        ascii.getBytes(0, ascii.length(), bytes, size);
        size += ascii.length();
        return this;
    }

    public JsonBytes raw(byte[] json) {
        return raw(json, 0, json.length);
    }

    private JsonBytes raw(byte[] json, int offset, int length) {
        reserve(length);
        System.arraycopy(json, offset, bytes, size, length);
        size += length;
        return this;
    }

    public JsonBytes nullValue() {
        return raw(NULL);
    }

    public JsonBytes bool(boolean value) {
        return raw(value ? "true" : "false");
    }

    public JsonBytes number(long value) {
        reserve(LONGEST_LONG);
        size = NumberOutput.outputLong(value, bytes, size);
        return this;
    }

    /** The last {@code width} digits of a number that is not negative, padded with zeros. */
    public JsonBytes digits(int value, int width) {
        reserve(width);
        for (int i = size + width - 1; i >= size; i--) {
            bytes[i] = (byte) ('0' + value % 10);
            value /= 10;
        }
        size += width;
        return this;
    }

    public JsonBytes base64(byte[] value) {
        return raw('"').raw(Base64.getEncoder().encode(value)).raw('"');
    }

    public JsonBytes string(String text) {
        byte[] utf8 = text.getBytes(UTF_8);
        int growth = JsonEscaper.growthOf(utf8);
        if (growth == 0) {
            return raw('"').raw(utf8).raw('"');
        }
        reserve(Math.addExact(utf8.length + 2, growth));
        size = JsonEscaper.quoteUtf8(utf8, bytes, size);
        return this;
    }

    /** A string as {@link Json#MAPPER} writes it, in ASCII only. */
    public JsonBytes asciiString(String text) {
        return JsonEscaper.isPlainAscii(text) ? raw('"').raw(text).raw('"') : raw(JsonEscaper.quoteAscii(text));
    }

    /** Malformed UTF-8, which Spark lets into a string, becomes U+FFFD. */
    public JsonBytes string(byte[] utf8, int offset, int length) {
        for (int i = offset; i < offset + length; i++) {
            byte next = utf8[i];
            if (next < ' ' || next == '"' || next == '\\') {
                return string(new String(utf8, offset, length, UTF_8));
            }
        }
        return raw('"').raw(utf8, offset, length).raw('"');
    }

    private void reserve(int more) {
        if (more > bytes.length - size) {
            bytes = Arrays.copyOf(bytes, Math.max(Math.addExact(size, more), bytes.length * 2));
        }
    }
}
