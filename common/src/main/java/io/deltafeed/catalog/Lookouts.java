package io.deltafeed.catalog;

import static java.util.Objects.requireNonNull;

import io.deltafeed.config.CatalogName;
import io.deltafeed.config.Catalogs;
import io.deltafeed.config.Config;
import io.deltafeed.config.DiscoveryConfig;
import io.deltafeed.config.SchemaConfig;
import io.deltafeed.config.ShareConfig;
import io.deltafeed.config.TableConfig;
import io.deltafeed.core.TableName;
import io.deltafeed.core.Threads;
import io.deltafeed.storage.Stores;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A lookout for each {@code discover} and each catalog name of a configuration. One that a reload leaves in place
 * keeps what it has seen. Thread-safe.
 */
final class Lookouts implements AutoCloseable {
    private static final int NAMES_AT_ONCE = 8;
    private static final Duration NEVER = Duration.ofDays(1);

    private record Watched(String share, String schema, String location) {}

    /** What the lookouts ask with. */
    private record Terms(
            Sources sources, Catalogs catalogs, Map<Watched, DiscoveryConfig> discoveries, Guards guards) {}

    private final ScheduledExecutorService timer;
    private final Predicate<String> ofInterest;
    private final Predicate<TableName> seemsGone;
    private final Predicate<TableName> isVouchedFor;
    private final Runnable onChange;

    /** A listing has a thread of its own while it lasts, so that one which hangs holds up no other. */
    private final ExecutorService listingThreads = Threads.unlimitedPool("discover");

    private final ExecutorService nameThreads = Threads.pool("catalog", NAMES_AT_ONCE);
    private final Map<Watched, Lookout<Findings>> listings = new ConcurrentHashMap<>();
    private final Map<String, Lookout<TableEntry>> names = new ConcurrentHashMap<>();
    private volatile @Nullable Terms terms;

    /** @param ofInterest is given a table's own name; nothing is asked about the others */
    Lookouts(
            ScheduledExecutorService timer,
            Predicate<String> ofInterest,
            Predicate<TableName> seemsGone,
            Predicate<TableName> isVouchedFor,
            Runnable onChange) {
        this.timer = timer;
        this.ofInterest = ofInterest;
        this.seemsGone = seemsGone;
        this.isVouchedFor = isVouchedFor;
        this.onChange = onChange;
    }

    synchronized void follow(Config config, Sources sources) {
        Map<Watched, DiscoveryConfig> discoveries = new HashMap<>();
        for (ShareConfig share : config.shares()) {
            for (SchemaConfig schema : share.schemas()) {
                schema.discover()
                        .ifPresent(discover -> discoveries.put(
                                new Watched(share.name(), schema.name(), discover.location()), discover));
            }
        }
        terms = new Terms(sources, config.catalogs(), discoveries, new Guards(config, location -> Optional.empty()));
        Stream<String> namesOfInterest = config.tables().stream()
                .filter(table -> ofInterest.test(table.name().table()))
                .map(TableConfig::location)
                .filter(CatalogName::needsLookUp);
        keep(listings, discoveries.keySet(), this::newListing);
        keep(
                names,
                Stream.concat(namesOfInterest, Guards.catalogNamesOf(config)).collect(Collectors.toSet()),
                this::newName);
    }

    /** Empty for a schema without {@code discover}. */
    Optional<Lookout<Findings>> listingOf(String share, SchemaConfig schema) {
        return schema.discover().map(discover -> listings.get(new Watched(share, schema.name(), discover.location())));
    }

    Optional<Lookout<TableEntry>> nameOf(String location) {
        return Optional.ofNullable(names.get(location));
    }

    boolean isOfInterest(String tableName) {
        return ofInterest.test(tableName);
    }

    CompletableFuture<?> firstLooks() {
        return CompletableFuture.allOf(all().map(Lookout::firstLook).toArray(CompletableFuture<?>[]::new));
    }

    void giveUpOnSilentStores() {
        Stores stores = terms().sources().stores();
        listings.forEach((watched, listing) -> stores.table(
                        new TableName(watched.share(), watched.schema(), "any"), watched.location(), List.of())
                .silence()
                .ifPresent(listing::giveUp));
    }

    @Override
    public synchronized void close() {
        all().forEach(Lookout::close);
        listingThreads.shutdownNow();
        nameThreads.shutdownNow();
    }

    private Stream<Lookout<?>> all() {
        return Stream.concat(listings.values().stream(), names.values().stream());
    }

    /** Those that stay look again, since the change may have mended what stopped them. */
    private static <K, T> void keep(Map<K, Lookout<T>> running, Set<K> wanted, Function<K, Lookout<T>> create) {
        Map.copyOf(running).forEach((key, lookout) -> {
            if (wanted.contains(key)) {
                lookout.lookSoon();
            } else {
                running.remove(key);
                lookout.close();
            }
        });
        wanted.forEach(
                key -> running.computeIfAbsent(key, absent -> create.apply(key).start()));
    }

    private Lookout<Findings> newListing(Watched watched) {
        Discovery discovery = new Discovery(watched.location());
        DiscoveryConfig first = requireNonNull(terms().discoveries().get(watched));
        Supplier<DiscoveryConfig> settings = () -> terms().discoveries().getOrDefault(watched, first);
        return new Lookout<>(
                last -> look(watched, discovery, settings.get(), last),
                () -> settings.get().interval(),
                timer,
                listingThreads,
                onChange);
    }

    /** A guard's table is always looked for, and anew: whether it is still there decides about the other tables. */
    private Findings look(Watched watched, Discovery discovery, DiscoveryConfig discover, @Nullable Findings last) {
        Terms now = terms();
        Predicate<String> isGuarded = now.guards().expectedBy(discover)::containsKey;
        Predicate<String> isWanted = ofInterest.and(discover::wants);
        Function<String, TableName> fullName = name -> new TableName(watched.share(), watched.schema(), name);
        Listing listing = discovery.list(
                now.sources(),
                isWanted.or(isGuarded),
                new FolderDiscovery.Hints(
                        isGuarded.or(name -> seemsGone.test(fullName.apply(name))),
                        name -> isVouchedFor.test(fullName.apply(name))));
        List<String> columns = now.guards().unmatchedIn(discover, listing).stream()
                .flatMap(guard -> guard.columns().stream())
                .distinct()
                .toList();
        return new Findings(
                discover,
                listing,
                Findings.readColumns(
                        now.sources(),
                        listing.tables().stream().filter(table -> isWanted.test(table.name())),
                        columns,
                        last == null ? Map.of() : last.guardedColumns()));
    }

    private Lookout<TableEntry> newName(String location) {
        return new Lookout<>(
                last -> terms().sources().find(CatalogName.ofTable(location)),
                () -> terms().catalogs().checkIntervalOf(location).orElse(NEVER),
                timer,
                nameThreads,
                onChange);
    }

    private Terms terms() {
        return requireNonNull(terms);
    }
}
