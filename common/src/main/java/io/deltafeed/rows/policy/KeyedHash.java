package io.deltafeed.rows.policy;

import io.deltafeed.core.Digests;
import java.security.MessageDigest;
import java.util.Arrays;
import org.apache.commons.codec.digest.DigestUtils;

/**
 * HMAC-SHA-256 for many short values. It starts each from digests that have taken the padded key already, as RFC 2104
 * suggests, which halves the work that {@link javax.crypto.Mac} does. Thread-safe.
 */
final class KeyedHash {
    static final int HEX_BYTES = 64;

    private static final int BLOCK_BYTES = 64;

    private final MessageDigest inner;
    private final MessageDigest outer;

    KeyedHash(byte[] key) {
        byte[] block = Arrays.copyOf(key.length > BLOCK_BYTES ? DigestUtils.sha256(key) : key, BLOCK_BYTES);
        this.inner = after(block, 0x36);
        this.outer = after(block, 0x5c);
    }

    /** Writes the hash in lower-case hex. */
    void write(byte[] value, int length, byte[] target, int at) {
        MessageDigest first = Digests.copy(inner);
        first.update(value, 0, length);
        Digests.hex(Digests.copy(outer).digest(first.digest()), target, at);
    }

    private static MessageDigest after(byte[] key, int pad) {
        MessageDigest digest = DigestUtils.getSha256Digest();
        for (byte part : key) {
            digest.update((byte) (part ^ pad));
        }
        return digest;
    }
}
