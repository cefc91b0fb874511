package io.deltafeed.log;

import io.deltafeed.storage.TableFiles;

/** Opens tables, which then share one cache of parsed commits and one pool of reading threads. */
public final class DeltaTables implements AutoCloseable {
    private static final long MAX_DEFAULT_CACHE_BYTES = 1L << 30;
    private static final int READ_AHEAD_BYTES = 24 << 20;

    private final LogCache cache;
    private final ReadAhead readAhead = new ReadAhead(READ_AHEAD_BYTES);

    /** With two fifths of the heap for the cache, up to 1 GiB. */
    public DeltaTables() {
        this(Math.min(Runtime.getRuntime().maxMemory() / 5 * 2, MAX_DEFAULT_CACHE_BYTES));
    }

    public DeltaTables(long cacheBytes) {
        this.cache = new LogCache(cacheBytes);
    }

    /** Touches no storage, so it cannot fail. */
    public DeltaTable open(TableFiles files) {
        return new DeltaTable(new CommitReader(files, cache, readAhead));
    }

    @Override
    public void close() {
        readAhead.close();
    }
}
