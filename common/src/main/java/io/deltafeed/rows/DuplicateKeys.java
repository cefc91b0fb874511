package io.deltafeed.rows;

/** What happens where different rows have one key. */
public enum DuplicateKeys {
    STOP,
    /** The last row wins. */
    ALLOW
}
