package io.deltafeed.core;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.Base64;
import java.util.function.LongConsumer;

/**
 * A reusable buffer of UTF-8 JSON. Unlike a generator it keeps no context, so that column names and partition values
 * can be encoded once for a file and copied for each row.
 */
public final class JsonBytes {
    private static final long NULL = Words.of("null".getBytes(UTF_8));
    private static final long TRUE = Words.of("true".getBytes(UTF_8));
    private static final long FALSE = Words.of("false".getBytes(UTF_8));

    private final LongConsumer beforeGrowing;
    private byte[] bytes;
    private int size;

    public JsonBytes() {
        this(new byte[256], moreBytes -> {});
    }

    /** Overwrites a buffer. The callback is told by how many bytes that is about to grow, and may refuse by throwing. */
    public JsonBytes(byte[] buffer, LongConsumer beforeGrowing) {
        this.bytes = buffer;
        this.beforeGrowing = beforeGrowing;
    }

    /** The buffer itself, of which the first {@link #size} bytes count. */
    public byte[] array() {
        return bytes;
    }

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

    public JsonBytes clear() {
        size = 0;
        return this;
    }

    /** The buffer, with room for that many bytes after its {@link #size}. Say how many were used with {@link #advance}. */
    public byte[] room(int count) {
        reserve(count);
        return bytes;
    }

    public void advance(int count) {
        size += count;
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

    public JsonBytes raw(byte[] json, int offset, int length) {
        reserve(length);
        System.arraycopy(json, offset, bytes, size, length);
        size += length;
        return this;
    }

    public JsonBytes nullValue() {
        return word(NULL, 4);
    }

    public JsonBytes bool(boolean value) {
        return word(value ? TRUE : FALSE, value ? 4 : 5);
    }

    /** The first bytes of one of {@link Words}. */
    public JsonBytes word(long word, int count) {
        reserve(Long.BYTES);
        Words.write(bytes, size, word);
        size += count;
        return this;
    }

    public JsonBytes number(long value) {
        if (value < 0) {
            return value == Long.MIN_VALUE ? raw(Long.toString(value)) : raw('-').number(-value);
        } else if (value >= Words.NINE_DIGITS) {
            return number(value / Words.NINE_DIGITS).word(Words.digits((int) (value % Words.NINE_DIGITS)), Long.BYTES);
        }
        long digits = Words.digits((int) value);
        int zeros = Math.min(Words.leadingZeros(digits), Long.BYTES - 1);
        return word(digits >>> (Byte.SIZE * zeros), Long.BYTES - zeros);
    }

    /** A number without an exponent, and with exactly {@code scale} digits after its point. */
    public JsonBytes decimal(long unscaled, int scale) {
        int firstDigit = size + (unscaled < 0 ? 1 : 0);
        number(unscaled);
        if (scale > 0) {
            reserve(scale + 2);
            int zeros = Math.max(0, scale + 1 - (size - firstDigit));
            if (zeros > 0) {
                System.arraycopy(bytes, firstDigit, bytes, firstDigit + zeros, size - firstDigit);
                Arrays.fill(bytes, firstDigit, firstDigit + zeros, (byte) '0');
                size += zeros;
            }
            int point = size++ - scale;
            for (int i = size - 1; i > point; i--) {
                bytes[i] = bytes[i - 1];
            }
            bytes[point] = '.';
        }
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
        byte[] latin1 = JsonEscaper.latin1(text);
        return latin1 != null && JsonEscaper.isPlainAscii(latin1)
                ? raw('"').raw(latin1).raw('"')
                : raw(JsonEscaper.quoteAscii(text));
    }

    /** Malformed UTF-8, which Spark lets into a string, becomes U+FFFD. */
    public JsonBytes string(byte[] utf8, int offset, int length) {
        reserve(length + 2);
        byte[] target = bytes;
        int start = size + 1;
        int i = 0;
        for (; i + Long.BYTES <= length; i += Long.BYTES) {
            long word = Words.read(utf8, offset + i);
            if (!Words.isPlain(word)) {
                break;
            }
            Words.write(target, start + i, word);
        }
        for (; i < length; i++) {
            byte next = utf8[offset + i];
            if (next < ' ' || next == '"' || next == '\\') {
                return string(new String(utf8, offset, length, UTF_8));
            }
            target[start + i] = next;
        }
        target[size] = '"';
        target[start + length] = '"';
        size = start + length + 1;
        return this;
    }

    private void reserve(int more) {
        if (more > bytes.length - size) {
            grow(more);
        }
    }

    private void grow(int more) {
        int capacity = Math.max(Math.addExact(size, more), bytes.length + bytes.length / 2);
        beforeGrowing.accept(capacity - bytes.length);
        bytes = Arrays.copyOf(bytes, capacity);
    }
}
