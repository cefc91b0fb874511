package io.deltafeed.log;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.runtime.HeapPlan;
import io.deltafeed.runtime.Lane;
import io.deltafeed.runtime.Machine;
import io.deltafeed.runtime.MemoryBudget;
import io.deltafeed.runtime.Scheduler;
import io.deltafeed.storage.Location;
import io.deltafeed.storage.TableFiles;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Opens tables, which then share one cache of parsed commits, one scheduler and one plan for the heap. */
public final class DeltaTables implements AutoCloseable {
    private final LogCache cache = new LogCache();
    private final Scheduler scheduler;
    private final MemoryBudget budget;
    private final ReadAhead readAhead;

    private final Map<String, AtomicInteger> followedByStore = new ConcurrentHashMap<>();

    /** Tables with one location share their polls. */
    private final LoadingCache<Location, LogFollower> followers =
            Caffeine.newBuilder().weakValues().executor(Runnable::run).build(root -> newFollower(storeOf(root)));

    /** Uses every core, and up to three quarters of the heap. */
    public DeltaTables() {
        this(HeapPlan.forReading(), Machine.real());
    }

    public DeltaTables(HeapPlan heap, Machine machine) {
        this.scheduler = new Scheduler(machine);
        this.budget = heap.work();
        this.readAhead = new ReadAhead(budget);
        heap.sizeCacheWith(cache::resize);
    }

    /** Touches no storage, so it cannot fail. */
    public DeltaTable open(TableFiles files) {
        LogFollower follower = rootOf(files).map(followers::get).orElseGet(() -> newFollower(""));
        Lane lane = scheduler.newLane(storeOf(files));
        DeltaLog log = new DeltaLog(new CommitReader(files, cache, readAhead, lane, false), null);
        return new DeltaTable(log, lane, budget, readAhead, follower);
    }

    /**
     * Opens a catalog-managed table.
     *
     * @param catalog is asked before each listing of the log
     */
    public DeltaTable open(TableFiles files, Supplier<RatifiedCommits> catalog) {
        // These tables have slots of their own, so that a catalog that hangs does not hold up the rest of the store.
        Lane lane = scheduler.newLane("catalog of " + storeOf(files));
        DeltaLog log = new DeltaLog(new CommitReader(files, cache, readAhead, lane, true), catalog);
        return new DeltaTable(log, lane, budget, readAhead, newFollower(lane.store()));
    }

    /**
     * Opens a table whose versions come from a server.
     *
     * @param server tables with the same text share their slots, so a server that hangs holds up no others
     */
    public DeltaTable open(VersionSource versions, String server) {
        return new DeltaTable(versions, scheduler.newLane(server), budget, readAhead, newFollower(server));
    }

    /** See {@link Scheduler#atClose}. */
    public Machine.Alarm atClose(Consumer<DeltafeedException> action) {
        return scheduler.atClose(action);
    }

    /** Fails the streams that are still open, ends the threads and empties the cache. It waits for nothing. */
    @Override
    public void close() {
        scheduler.close();
        cache.resize(0);
    }

    private LogFollower newFollower(String store) {
        return new LogFollower(followedByStore.computeIfAbsent(store, absent -> new AtomicInteger()));
    }

    private static String storeOf(TableFiles files) {
        return rootOf(files).map(DeltaTables::storeOf).orElse("");
    }

    private static String storeOf(Location root) {
        return root.scheme() + "://" + root.authority();
    }

    private static Optional<Location> rootOf(TableFiles files) {
        try {
            return Optional.of(files.root());
        } catch (DeltafeedException badLocation) {
            // The table reports that itself, at its first call.
            return Optional.empty();
        }
    }
}
