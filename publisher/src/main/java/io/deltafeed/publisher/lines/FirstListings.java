package io.deltafeed.publisher.lines;

import io.deltafeed.catalog.Inventory;
import io.deltafeed.catalog.Sources;
import io.deltafeed.config.Config;
import io.deltafeed.config.LatestDiscovery;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.Threads;
import io.deltafeed.log.Start;
import io.deltafeed.publisher.kafka.Cluster;
import io.deltafeed.publisher.table.PublishedTable;
import io.deltafeed.runtime.Backoff;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Tells each table where it starts. For that it reads the {@link FirstListing} of each discovery with {@code from: latest},
 * or takes and stores it. No such table starts before that listing is in Kafka, so all publishers agree. Thread-safe.
 */
public final class FirstListings implements AutoCloseable {

    private record Wanted(Config declared, Map<String, LatestDiscovery> bySchema, Sources sources) {}

    private final Cluster cluster;
    private final Runnable onNews;
    private final ScheduledThreadPoolExecutor thread =
            new ScheduledThreadPoolExecutor(1, Threads.named("first-listings"), new ThreadPoolExecutor.DiscardPolicy());
    private volatile @Nullable Wanted wanted;

    // These are by StoredListings.keyOf.
    private final Map<String, FirstListing> known = new ConcurrentHashMap<>();
    private final Map<String, DeltafeedException> failures = new ConcurrentHashMap<>();

    /** Listings that wait for Kafka. A table that is created meanwhile is not among them. Guarded by this. */
    private final Map<String, Set<String>> unstored = new HashMap<>();

    /** @param onNews is called when tables that wait may be able to start */
    FirstListings(Cluster cluster, Runnable onNews) {
        this.cluster = cluster;
        this.onNews = onNews;
    }

    /** Takes each new inventory, and returns at once. One thread at a time. */
    public void follow(Inventory inventory) {
        Config declared = inventory.declared();
        Wanted before = wanted;
        if (before == null || !before.declared().equals(declared)) {
            Wanted now = new Wanted(declared, LatestDiscovery.allOf(declared), inventory.sources());
            wanted = now;
            thread.execute(() -> keepTrying(now, 1));
        } else if (!failures.isEmpty()) {
            // The news may be that a location can be listed at last, and its first listing must not come much later.
            thread.execute(() -> attempt(before));
        }
    }

    /** Empty while the listing is being read or taken. It fails while that fails. */
    Optional<Start> startOf(PublishedTable table) {
        Wanted now = wanted;
        String key = LatestDiscovery.of(table.config(), now == null ? Map.of() : now.bySchema())
                .map(StoredListings::keyOf)
                .orElse(null);
        if (key == null) {
            return Optional.of(table.publish().from());
        }
        FirstListing listing = known.get(key);
        DeltafeedException failure = failures.get(key);
        if (listing == null && failure != null) {
            throw failure;
        }
        return Optional.ofNullable(listing).map(found -> found.startOf(table));
    }

    /** For a publisher that is about to end: even an empty listing has to be stored. It fails if one cannot be. */
    public void requireStored() {
        Wanted now = wanted;
        if (now != null) {
            attempt(now).ifPresent(failure -> {
                throw failure;
            });
        }
    }

    @Override
    public void close() {
        thread.shutdownNow();
    }

    @SuppressWarnings("FutureReturnValueIgnored") // attempt() lets no exception escape.
    private void keepTrying(Wanted terms, int attempts) {
        if (terms.equals(wanted)) {
            attempt(terms)
                    .ifPresent(failure -> thread.schedule(
                            () -> keepTrying(terms, attempts + 1),
                            Backoff.after(failure, attempts, Duration.ZERO).toMillis(),
                            TimeUnit.MILLISECONDS));
        }
    }

    /** Returns why a listing is still missing, if one is. */
    private synchronized Optional<DeltafeedException> attempt(Wanted terms) {
        List<LatestDiscovery> missing = missing(terms);
        if (missing.isEmpty()) {
            return Optional.empty();
        }
        try {
            StoredListings stored = StoredListings.read(cluster);
            List<LatestDiscovery> absent = missing.stream()
                    .filter(discovery -> isAbsent(discovery, stored))
                    .toList();
            onNews.run();
            absent.forEach(discovery -> take(discovery, terms.sources()));
            store(absent, stored);
        } catch (RuntimeException e) {
            for (LatestDiscovery discovery : missing(terms)) {
                take(discovery, terms.sources());
                failed(discovery, e);
            }
        }
        onNews.run();
        return missing(terms).stream()
                .flatMap(discovery -> Stream.ofNullable(failures.get(StoredListings.keyOf(discovery))))
                .findFirst();
    }

    private boolean isAbsent(LatestDiscovery discovery, StoredListings stored) {
        try {
            Optional<FirstListing> listing = stored.of(discovery);
            listing.ifPresent(found -> learn(StoredListings.keyOf(discovery), found));
            return listing.isEmpty();
        } catch (DeltafeedException unreadable) {
            failed(discovery, unreadable);
            return false;
        }
    }

    private void take(LatestDiscovery discovery, Sources sources) {
        try {
            unstored.computeIfAbsent(
                    StoredListings.keyOf(discovery),
                    key -> sources.namesAt(discovery.discover()).stream()
                            .map(FirstListing::digest)
                            .collect(Collectors.toSet()));
        } catch (RuntimeException e) {
            failed(discovery, e);
        }
    }

    private void store(List<LatestDiscovery> discoveries, StoredListings before) {
        Map<String, FirstListing> taken = new HashMap<>();
        for (LatestDiscovery discovery : discoveries) {
            String key = StoredListings.keyOf(discovery);
            Optional.ofNullable(unstored.get(key))
                    .ifPresent(
                            names -> taken.put(key, new FirstListing(names, before.publishedSinceMillis(discovery))));
        }
        if (!taken.isEmpty()) {
            StoredListings.storeIfAbsent(cluster, taken).forEach(this::learn);
        }
    }

    private void learn(String key, FirstListing listing) {
        known.put(key, listing);
        failures.remove(key);
        unstored.remove(key);
    }

    private void failed(LatestDiscovery discovery, RuntimeException cause) {
        failures.put(
                StoredListings.keyOf(discovery),
                DeltafeedException.of(cause, "the first listing of " + discovery.schema()));
    }

    private List<LatestDiscovery> missing(Wanted terms) {
        return terms.bySchema().values().stream()
                .filter(discovery -> !known.containsKey(StoredListings.keyOf(discovery)))
                .toList();
    }
}
