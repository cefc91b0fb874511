package io.deltafeed.core;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.Flushable;
import java.io.IOException;
import java.io.OutputStream;
import java.util.HexFormat;

/** Writes JSON lines through a buffer of a fixed size, however long a line is. Not thread-safe. */
public final class JsonLineWriter implements Flushable {
    private static final int BUFFER_BYTES = 64 << 10;
    private static final int MAX_DECODED_BYTES = 1 << 10;
    private static final HexFormat HEX = HexFormat.of().withUpperCase();

    private final OutputStream out;
    private final boolean asciiOnly;
    private final byte[] buffer = new byte[BUFFER_BYTES];
    private int size;

    private JsonLineWriter(OutputStream out, boolean asciiOnly) {
        this.out = out;
        this.asciiOnly = asciiOnly;
    }

    /** Leaves the text as it is. */
    public static JsonLineWriter utf8(OutputStream out) {
        return new JsonLineWriter(out, false);
    }

    /** Escapes all that is beyond ASCII, as {@link Json#MAPPER} does. */
    public static JsonLineWriter ascii(OutputStream out) {
        return new JsonLineWriter(out, true);
    }

    /** A part of a line, in UTF-8. It holds whole characters. */
    public void write(byte[] json, int from, int to) throws IOException {
        if (asciiOnly && !Words.isAscii(json, from, to - from)) {
            escape(json, from, to);
        } else {
            copy(json, from, to);
        }
    }

    public void write(byte[] json) throws IOException {
        write(json, 0, json.length);
    }

    public void endLine() throws IOException {
        put('\n');
    }

    /** Writes what is buffered, but does not flush the stream. */
    public void drain() throws IOException {
        int count = size;
        size = 0;
        out.write(buffer, 0, count);
    }

    @Override
    public void flush() throws IOException {
        drain();
        out.flush();
    }

    private void copy(byte[] json, int from, int to) throws IOException {
        while (to - from > buffer.length - size) {
            int room = buffer.length - size;
            System.arraycopy(json, from, buffer, size, room);
            size += room;
            from += room;
            drain();
        }
        System.arraycopy(json, from, buffer, size, to - from);
        size += to - from;
    }

    /** Decodes a piece at a time, so that a huge value is not held twice. */
    private void escape(byte[] json, int from, int to) throws IOException {
        for (int start = from, end; start < to; start = end) {
            end = Math.min(start + MAX_DECODED_BYTES, to);
            while (end < to && continuesCharacter(json[end])) {
                end++;
            }
            String text = new String(json, start, end - start, UTF_8);
            for (int i = 0; i < text.length(); i++) {
                putEscaped(text.charAt(i));
            }
        }
    }

    private void putEscaped(char character) throws IOException {
        if (character < 0x80) {
            put(character);
            return;
        }
        put('\\');
        put('u');
        for (int shift = 12; shift >= 0; shift -= 4) {
            put(HEX.toLowHexDigit(character >> shift));
        }
    }

    private void put(char ascii) throws IOException {
        if (size == buffer.length) {
            drain();
        }
        buffer[size++] = (byte) ascii;
    }

    private static boolean continuesCharacter(byte utf8) {
        return (utf8 & 0xC0) == 0x80;
    }
}
