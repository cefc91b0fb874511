package io.deltafeed.lines;

import io.deltafeed.core.Digests;
import io.deltafeed.core.LineFormat;
import java.security.MessageDigest;

/** How a file's id is made from its path as the log spells it. Spark's stream offsets rest on these: never change them. */
public enum FileIdScheme {
    /** The hex MD5. */
    PARQUET,
    /** The hex SHA-256. */
    DELTA;

    public static FileIdScheme of(LineFormat format) {
        return format == LineFormat.PARQUET ? PARQUET : DELTA;
    }

    MessageDigest newDigest() {
        return this == PARQUET ? Digests.md5() : Digests.sha256();
    }
}
