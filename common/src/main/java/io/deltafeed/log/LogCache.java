package io.deltafeed.log;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.deltafeed.core.Threads;
import io.deltafeed.storage.Location;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.FutureTask;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** What has been learnt from log files, for all tables of a process, within a number of bytes. */
final class LogCache {
    private static final int ENTRY_OVERHEAD_BYTES = 600;

    /**
     * @param roots where the table's files may lie, on which the verdict on its paths depends
     * @param viaCatalog whether the table's catalog is asked, on which its protocol depends
     * @param source the log files as they were listed, so that a rewritten one misses
     */
    record Key<V>(Class<V> kind, List<Location> roots, boolean viaCatalog, Object source) {}

    private record Weighed(Object value, long bytes) {}

    private final Cache<Key<?>, Weighed> commits = newCache();
    /** States and the like are small and cost many reads each, so a scan of commits must not push them out. */
    private final Cache<Key<?>, Weighed> findings = newCache();
    /** Not left to Caffeine, whose loads block unrelated keys, and so would let one slow store hold up the others. */
    private final Map<Key<?>, FutureTask<?>> loading = new ConcurrentHashMap<>();

    void resize(long maxBytes) {
        long findingsBytes = maxBytes / 25;
        commits.policy().eviction().orElseThrow().setMaximum(maxBytes - findingsBytes);
        findings.policy().eviction().orElseThrow().setMaximum(findingsBytes);
    }

    private static Cache<Key<?>, Weighed> newCache() {
        return Caffeine.newBuilder()
                .maximumWeight(0)
                .<Key<?>, Weighed>weigher(
                        (key, entry) -> (int) Math.min(entry.bytes() + ENTRY_OVERHEAD_BYTES, Integer.MAX_VALUE))
                .executor(Runnable::run)
                .build();
    }

    <V> @Nullable V find(Key<V> key) {
        Weighed entry = cacheOf(key).getIfPresent(key);
        return entry == null ? null : key.kind().cast(entry.value());
    }

    <V> void put(Key<V> key, V value, long bytes) {
        cacheOf(key).put(key, new Weighed(value, bytes));
    }

    void remove(Key<?> key) {
        cacheOf(key).invalidate(key);
    }

    /** Callers that miss the same key at once share one load. */
    <V> V get(Key<V> key, Supplier<V> load, ToLongFunction<V> bytes) {
        V known = find(key);
        if (known != null) {
            return known;
        }
        FutureTask<?> task = loading.computeIfAbsent(
                key,
                absent -> new FutureTask<>(() -> {
                    try {
                        V value = load.get();
                        put(key, value, bytes.applyAsLong(value));
                        return value;
                    } finally {
                        loading.remove(key);
                    }
                }));
        return key.kind().cast(Threads.runOrJoin(task));
    }

    private Cache<Key<?>, Weighed> cacheOf(Key<?> key) {
        return key.kind() == CommitSummary.class ? commits : findings;
    }
}
