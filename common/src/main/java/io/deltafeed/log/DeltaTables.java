package io.deltafeed.log;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.runtime.Lane;
import io.deltafeed.runtime.Machine;
import io.deltafeed.runtime.MemoryBudget;
import io.deltafeed.runtime.Scheduler;
import io.deltafeed.storage.Location;
import io.deltafeed.storage.TableFiles;
import java.util.function.Supplier;

/** Opens tables, which then share one cache of parsed commits, one scheduler and one memory budget. */
public final class DeltaTables implements AutoCloseable {
    private static final long MAX_DEFAULT_CACHE_BYTES = 1L << 30;

    private final LogCache cache;
    private final Scheduler scheduler;
    private final MemoryBudget budget;
    private final ReadAhead readAhead;

    /** With two fifths of the heap for the cache, up to 1 GiB. */
    public DeltaTables() {
        this(defaultCacheBytes());
    }

    /** With every core, and half of the heap for the work under way. */
    public DeltaTables(long cacheBytes) {
        this(cacheBytes, Machine.real(), MemoryBudget.ofHeap());
    }

    /** With the usual cache, and every core. */
    public DeltaTables(MemoryBudget budget) {
        this(defaultCacheBytes(), Machine.real(), budget);
    }

    public DeltaTables(long cacheBytes, Machine machine, MemoryBudget budget) {
        this.cache = new LogCache(cacheBytes);
        this.scheduler = new Scheduler(machine);
        this.budget = budget;
        this.readAhead = new ReadAhead(budget);
    }

    /** Touches no storage, so it cannot fail. */
    public DeltaTable open(TableFiles files) {
        Lane lane = scheduler.newLane(storeOf(files));
        return new DeltaTable(new CommitReader(files, cache, readAhead, lane, false), budget, null);
    }

    /**
     * The same for a catalog-managed table.
     *
     * @param catalog is asked before each listing of the log
     */
    public DeltaTable open(TableFiles files, Supplier<RatifiedCommits> catalog) {
        // These tables have slots of their own, so that a catalog that hangs does not hold up the rest of the store.
        Lane lane = scheduler.newLane("catalog of " + storeOf(files));
        return new DeltaTable(new CommitReader(files, cache, readAhead, lane, true), budget, catalog);
    }

    @Override
    public void close() {
        readAhead.close();
    }

    private static long defaultCacheBytes() {
        return Math.min(Runtime.getRuntime().maxMemory() / 5 * 2, MAX_DEFAULT_CACHE_BYTES);
    }

    private static String storeOf(TableFiles files) {
        try {
            Location root = files.root();
            return root.scheme() + "://" + root.authority();
        } catch (DeltafeedException badLocation) {
            // The table reports that itself, at its first call.
            return "";
        }
    }
}
