package io.deltafeed.parquet;

import io.deltafeed.runtime.Memory;

/** Counts what passes through it, so that all of that can be released together. */
final class Tally implements Memory {
    private final Memory memory;
    private long bytes;

    Tally(Memory memory) {
        this.memory = memory;
    }

    @Override
    public void reserve(long more) {
        memory.reserve(more);
        bytes += more;
    }

    @Override
    public void release(long fewer) {
        memory.release(fewer);
        bytes -= fewer;
    }

    /** Returns how much that was. */
    long releaseAll() {
        long all = bytes;
        release(all);
        return all;
    }
}
