package io.deltafeed.rows.parquet;

import io.deltafeed.core.JsonBytes;

/** Writes the value that its columns stand at, and moves them past it. */
@FunctionalInterface
public interface ValueWriter {
    void write(JsonBytes out);
}
