package io.deltafeed.server.hints;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.Arrays;

/** A value as bytes that sort as the value does, so that one comparison serves every type. */
final class Key implements Comparable<Key> {
    private final byte[] bytes;

    private Key(byte[] bytes) {
        this.bytes = bytes;
    }

    static Key of(long value) {
        return new Key(ByteBuffer.allocate(8).putLong(value ^ Long.MIN_VALUE).array());
    }

    static Key of(double value) {
        // Adding zero turns -0.0 into 0.0, which it equals.
        long bits = Double.doubleToLongBits(value + 0.0);
        return of(bits < 0 ? bits ^ Long.MAX_VALUE : bits);
    }

    static Key of(Instant time) {
        return new Key(ByteBuffer.allocate(12)
                .putLong(time.getEpochSecond() ^ Long.MIN_VALUE)
                .putInt(time.getNano())
                .array());
    }

    static Key of(String text) {
        return new Key(text.getBytes(UTF_8));
    }

    /** Above every text with this prefix, since UTF-8 has no byte 0xFF. */
    static Key afterAllStartingWith(String prefix) {
        byte[] start = prefix.getBytes(UTF_8);
        return new Key(ByteBuffer.allocate(start.length + 1)
                .put(start)
                .put((byte) 0xFF)
                .array());
    }

    @Override
    public int compareTo(Key other) {
        return Arrays.compareUnsigned(bytes, other.bytes);
    }
}
