package io.deltafeed.runtime;

import java.util.function.LongConsumer;

/**
 * Divides the heap. A fifth of it or more is left for the program itself, its clients' buffers and garbage. Thread-safe.
 *
 * <pre>
 *                                           reading   serving
 * work: rows, sorts and reading ahead       50%       25%
 * connections, responses and parked pages             up to 52%
 * the cache of commits                      25%       what those leave of 45%, and at most 40%
 * published tables                          out of the cache's share
 * </pre>
 */
public final class HeapPlan {
    private static final long HEAP_BYTES = Runtime.getRuntime().maxMemory();
    private static final long PERCENT = HEAP_BYTES / 100;

    /** The text of one action is copied several times on its way into a line, and commits are read in parallel. */
    public static final int MAX_ACTION_CHARS = (int) Math.min(HEAP_BYTES / 64, 64 << 20);

    public static final long MAX_LOG_PAGE_BYTES = HEAP_BYTES / 8;
    /** The files in one answer of a share. Each keeps about 70 bytes in memory. */
    public static final long MAX_SHARED_FILES = HEAP_BYTES / 1024;

    public static final int MAX_CONFIG_BYTES = (int) Math.min(HEAP_BYTES / 32, 64 << 20);

    /** Each takes about 200 bytes in SnakeYAML's tree. */
    public static final long MAX_CONFIG_VALUES = HEAP_BYTES / 1024;

    /** Each thread of Kafka Streams has a producer, with a buffer of its own. */
    public static final long MAX_SENDING_THREADS = HEAP_BYTES / (200 << 20);

    /** A stream whose client does not read cannot give back its last few batches, so their number is limited. */
    public static final int ROW_STREAMS_PER_RECIPIENT = (int) Math.max(1, HEAP_BYTES / (8 << 20));

    /** For snapshots, large bodies and long lines. */
    public static final int MEGABYTES_PER_RECIPIENT = (int) Math.max(1, (HEAP_BYTES >> 20) / 6);

    public static final long MAX_PARKED_SNAPSHOTS = HEAP_BYTES / (100 << 20);

    /** The connections of so many long polls fill 43% of the heap. */
    public static final int DEFAULT_MAX_LONG_POLLS = (int) Math.min(HEAP_BYTES / (240 << 10), 20_000);

    /** A little more than the long polls may take. */
    public static final long CROWDED_CONNECTIONS_BYTES = PERCENT * 45;

    /** What deltafeed takes inside another program, unless it is told otherwise. */
    public static final long USUAL_GUEST_BYTES = Math.min(HEAP_BYTES / 4, 512 << 20);

    public static final long MAX_GUEST_BYTES = PERCENT * 60;

    /** What a published table keeps while it is idle: its settings, positions and status. */
    private static final int BYTES_PER_PUBLISHED_TABLE = 10 << 10;

    /** So many tables take all of the cache's share. */
    public static final long MAX_PUBLISHED_TABLES = PERCENT * 25 / BYTES_PER_PUBLISHED_TABLE;

    private final MemoryBudget work;
    private final long maxCacheBytes;
    private final long maxRequestBytes;
    private LongConsumer resizeCache = bytes -> {};
    private long requestBytes;
    private long connectionBytes;
    private long tableBytes;

    public HeapPlan(MemoryBudget work, long maxCacheBytes, long maxRequestBytes) {
        this.work = work;
        this.maxCacheBytes = maxCacheBytes;
        this.maxRequestBytes = maxRequestBytes;
    }

    /** For the publisher, a command or a library, whose cache only bridges from one reading of a commit to the next. */
    public static HeapPlan forReading() {
        return new HeapPlan(new MemoryBudget(HEAP_BYTES / 2), Math.min(HEAP_BYTES / 4, 256 << 20), 0);
    }

    public static HeapPlan forServing() {
        return new HeapPlan(new MemoryBudget(HEAP_BYTES / 4), Math.min(PERCENT * 40, 1L << 30), PERCENT * 52);
    }

    /** For a guest in another program's heap, which may use that many bytes for its work and its cache. */
    public static HeapPlan within(long bytes) {
        return new HeapPlan(new MemoryBudget(bytes - bytes / 6), bytes / 6, 0);
    }

    public MemoryBudget work() {
        return work;
    }

    /** Tells the one cache its size, now and whenever that changes. */
    public synchronized void sizeCacheWith(LongConsumer resize) {
        resizeCache = resize;
        resize.accept(cacheBytes());
    }

    /** Makes room for what that many tables keep, out of the cache's share. */
    public synchronized void setPublishedTables(int tables) {
        HeapGrowth.suit(tables);
        tableBytes = (long) tables * BYTES_PER_PUBLISHED_TABLE;
        resizeCache.accept(cacheBytes());
    }

    /** Returns false if the requests under way leave no room. Otherwise the cache has shrunk as far as it must. */
    public synchronized boolean reserveForRequest(long bytes) {
        boolean fits = requestBytes + bytes <= maxRequestBytes;
        if (fits) {
            setRequestBytes(requestBytes + bytes);
        }
        return fits;
    }

    /** Returns false if they do not fit. They get a little more room than requests, so that a refusal can still be sent. */
    public synchronized boolean setConnectionBytes(long bytes) {
        setRequestBytes(requestBytes - connectionBytes + bytes);
        connectionBytes = bytes;
        return requestBytes <= maxRequestBytes + 3 * PERCENT;
    }

    public synchronized void releaseFromRequest(long bytes) {
        setRequestBytes(requestBytes - bytes);
    }

    private void setRequestBytes(long bytes) {
        long cacheBefore = cacheBytes();
        requestBytes = bytes;
        if (cacheBytes() != cacheBefore) {
            resizeCache.accept(cacheBytes());
        }
    }

    /** It changes in whole percents, so that most requests leave the cache alone. */
    private long cacheBytes() {
        long percents = tableBytes > 0 ? 25 - tableBytes / PERCENT : 44 - requestBytes / PERCENT;
        return Math.min(maxCacheBytes, Math.max(1, percents) * PERCENT);
    }
}
