package io.deltafeed.core;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** The hash functions that every JDK has, without their checked exceptions. Instances are not thread-safe. */
public final class Digests {
    private static final byte[] HEX_DIGITS = "0123456789abcdef".getBytes(ISO_8859_1);

    private Digests() {}

    /** In lower case. Each file line needs three, and Java 17's {@code HexFormat} is several times slower. */
    public static String hex(byte[] digest) {
        byte[] digits = new byte[2 * digest.length];
        hex(digest, digits, 0);
        return new String(digits, ISO_8859_1);
    }

    /** The same as ASCII, from an index of the target on. */
    public static void hex(byte[] digest, byte[] target, int at) {
        for (int i = 0; i < digest.length; i++) {
            target[at + 2 * i] = HEX_DIGITS[digest[i] >> 4 & 15];
            target[at + 2 * i + 1] = HEX_DIGITS[digest[i] & 15];
        }
    }

    public static MessageDigest md5() {
        return digest("MD5");
    }

    public static MessageDigest sha256() {
        return digest("SHA-256");
    }

    public static Mac hmacSha256(byte[] key) {
        try {
            Mac mac = Mac.getInstance("HmacSHA256");
            mac.init(new SecretKeySpec(key, "HmacSHA256"));
            return mac;
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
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

    private static MessageDigest digest(String algorithm) {
        try {
            return MessageDigest.getInstance(algorithm);
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }
}
