package io.deltafeed.sharing;

import org.apache.commons.codec.digest.DigestUtils;

/**
 * What stands for a shared version in a position. A share gives no digest of a commit, so this has two halves: one for the
 * table's id, and one for the ids of the version's files.
 */
final class ShareDigest {
    private static final int HALF = 32;

    /** The files of a version are not known while the table's history is not shared. */
    private static final String NO_FILES_KNOWN = "0".repeat(HALF);

    private ShareDigest() {}

    static String of(String tableId, FileList files) {
        return ofId(tableId) + files.digest();
    }

    static String withoutFiles(String tableId) {
        return ofId(tableId) + NO_FILES_KNOWN;
    }

    /** Compares all that both know, so that a provider can turn history on or off. */
    static boolean agree(String one, String other) {
        return (one.endsWith(NO_FILES_KNOWN) || other.endsWith(NO_FILES_KNOWN))
                ? one.regionMatches(0, other, 0, HALF)
                : one.equals(other);
    }

    private static String ofId(String tableId) {
        return DigestUtils.sha256Hex(tableId).substring(0, HALF);
    }
}
