package io.deltafeed.core;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.security.MessageDigest;
import javax.crypto.Mac;

/** Hashing for code that runs for every file or row. All other code uses Commons Codec. */
public final class Digests {
    private static final byte[] HEX_DIGITS = "0123456789abcdef".getBytes(ISO_8859_1);

    private Digests() {}

    /** In lower case. Each file line needs three, and Java 17's {@code HexFormat} is several times slower. */
    public static String hex(byte[] digest) {
        byte[] digits = new byte[2 * digest.length];
        hex(digest, digits, 0);
        return new String(digits, ISO_8859_1);
    }

    /** Writes the digits as ASCII, from an index of the target on. */
    public static void hex(byte[] digest, byte[] target, int at) {
        for (int i = 0; i < digest.length; i++) {
            target[at + 2 * i] = HEX_DIGITS[digest[i] >> 4 & 15];
            target[at + 2 * i + 1] = HEX_DIGITS[digest[i] & 15];
        }
    }

    /** A copy in the same state. Several threads may copy one original, as long as none changes it. */
    public static MessageDigest copy(MessageDigest original) {
        try {
            return (MessageDigest) original.clone();
        } catch (CloneNotSupportedException e) {
            throw new IllegalStateException(e);
        }
    }

    public static Mac copy(Mac original) {
        try {
            return (Mac) original.clone();
        } catch (CloneNotSupportedException e) {
            throw new IllegalStateException(e);
        }
    }
}
