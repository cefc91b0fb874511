package io.deltafeed.parquet;

import java.io.IOException;

/** Small whole numbers: levels, booleans or the indexes into a dictionary. */
interface LevelDecoder {
    void read(int[] into, int at, int count) throws IOException;

    /** Passes over that many, but only if it can tell at once that they all have this value. */
    default boolean skipRun(int value, int count) throws IOException {
        return false;
    }
}
