package io.deltafeed.storage;

/** The kinds of request that are counted. Each is one request to an object store, retries aside. */
public enum StorageCall {
    /** A listing; of an object store, one page. */
    LIST,
    STAT,
    READ
}
