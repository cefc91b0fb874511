package io.deltafeed.lines;

import io.deltafeed.core.Digests;
import io.deltafeed.core.LineFormat;
import java.security.MessageDigest;
import org.apache.commons.codec.digest.DigestUtils;

/** How a file's id is made from its path as the log spells it. Spark's stream offsets rest on these: never change them. */
public enum FileIdScheme {
    /** The hex MD5. */
    PARQUET,
    /** The hex SHA-256. */
    DELTA;

    public static FileIdScheme of(LineFormat format) {
        return format == LineFormat.PARQUET ? PARQUET : DELTA;
    }

    // Copying one is quicker than asking the JDK's providers for it.
    private static final MessageDigest MD5 = DigestUtils.getMd5Digest();
    private static final MessageDigest SHA_256 = DigestUtils.getSha256Digest();

    MessageDigest newDigest() {
        return Digests.copy(this == PARQUET ? MD5 : SHA_256);
    }
}
