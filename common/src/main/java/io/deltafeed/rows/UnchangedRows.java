package io.deltafeed.rows;

/** What happens where a version writes a key's row again as it was. */
public enum UnchangedRows {
    SEND,
    SKIP
}
