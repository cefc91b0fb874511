package io.deltafeed.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import org.apache.commons.codec.digest.DigestUtils;

/** A set of texts that keeps 128 bits of hash for each, so that a million paths take 32 MB rather than 200. */
final class FileKeySet {
    private final MessageDigest hash = DigestUtils.getMd5Digest();
    /** Open addressing over pairs. The first of a pair is odd, so 0 marks a free slot. */
    private long[] slots = new long[128];

    private int size;

    /** Whether the key is new. */
    boolean add(String key) {
        ByteBuffer bits = hash(key);
        return add(bits.getLong() | 1, bits.getLong());
    }

    boolean contains(String key) {
        ByteBuffer bits = hash(key);
        return slots[find(bits.getLong() | 1, bits.getLong())] != 0;
    }

    boolean isEmpty() {
        return size == 0;
    }

    /** Takes over the keys of another set, which is left empty. */
    void drain(FileKeySet other) {
        if (!other.isEmpty()) {
            // Grown first: copying a larger table in slot order into a smaller one would pile its keys up.
            reserve(size + other.size);
            addAll(other.slots);
            other.slots = new long[128];
            other.size = 0;
        }
    }

    private ByteBuffer hash(String key) {
        return ByteBuffer.wrap(hash.digest(key.getBytes(UTF_8)));
    }

    private boolean add(long high, long low) {
        int slot = find(high, low);
        if (slots[slot] != 0) {
            return false;
        }
        slots[slot] = high;
        slots[slot + 1] = low;
        reserve(++size);
        return true;
    }

    private void addAll(long[] pairs) {
        for (int slot = 0; slot < pairs.length; slot += 2) {
            if (pairs[slot] != 0) {
                add(pairs[slot], pairs[slot + 1]);
            }
        }
    }

    /** Keeps the table at most three quarters full. */
    private void reserve(int keys) {
        int length = slots.length;
        while (keys > length / 8 * 3) {
            length *= 2;
        }
        if (length > slots.length) {
            long[] old = slots;
            slots = new long[length];
            size = 0;
            addAll(old);
        }
    }

    private int find(long high, long low) {
        int mask = slots.length - 2;
        int slot = (int) low & mask;
        while (slots[slot] != 0 && (slots[slot] != high || slots[slot + 1] != low)) {
            slot = (slot + 2) & mask;
        }
        return slot;
    }
}
