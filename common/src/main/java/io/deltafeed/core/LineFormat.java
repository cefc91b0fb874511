package io.deltafeed.core;

/** The two response formats of the Delta Sharing protocol. */
public enum LineFormat {
    PARQUET,
    DELTA
}
