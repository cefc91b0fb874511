package io.deltafeed.rows.parquet;

import io.deltafeed.rows.json.JsonBytes;

/** Writes the value that its columns stand at, and moves them past it. */
@FunctionalInterface
public interface ValueWriter {
    void write(JsonBytes out);
}
