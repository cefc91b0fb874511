package io.deltafeed.core;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.security.MessageDigest;
import javax.crypto.Mac;

/** Hashing for code that runs for every file or row. All other code uses Commons Codec. */
public final class Digests {
    private static final VarHandle TWO_BYTES =
            MethodHandles.byteArrayViewVarHandle(short[].class, ByteOrder.BIG_ENDIAN);

    /** Both digits of each byte, so that one store writes them. */
    private static final short[] HEX_DIGITS = new short[256];

    static {
        for (int value = 0; value < HEX_DIGITS.length; value++) {
            HEX_DIGITS[value] = (short) (Character.forDigit(value >> 4, 16) << 8 | Character.forDigit(value & 15, 16));
        }
    }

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
            TWO_BYTES.set(target, at + 2 * i, HEX_DIGITS[digest[i] & 0xFF]);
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
