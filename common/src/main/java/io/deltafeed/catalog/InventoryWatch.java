package io.deltafeed.catalog;

import static java.util.Objects.requireNonNull;

import io.deltafeed.config.Config;
import io.deltafeed.core.TableName;
import io.deltafeed.core.Threads;
import io.deltafeed.runtime.Machine;
import io.deltafeed.runtime.Scheduler;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Knows a configuration's tables, wherever they come from: the file, a folder or a catalog. It watches for tables that
 * come, go or move, and announces an {@link Inventory} for each change. Thread-safe.
 */
public final class InventoryWatch implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(InventoryWatch.class);

    /** Answers that come within this time make one inventory. */
    private static final Duration GATHERING = Duration.ofMillis(100);

    /** Each call has a timeout of its own, so this is only a last resort. */
    private static final Duration UNTIL_DONE = Duration.ofDays(1);

    private static final Duration SILENCE_CHECK_INTERVAL = Duration.ofSeconds(1);

    private final Lake lake;
    private final Clock clock;
    private final Consumer<Inventory> onChange;
    private final ScheduledThreadPoolExecutor timer =
            new ScheduledThreadPoolExecutor(1, Threads.named("lake"), new ThreadPoolExecutor.DiscardPolicy());
    private final Lookouts lookouts;
    private final AtomicBoolean hasNews = new AtomicBoolean();
    private Machine.Alarm atClose = () -> {};
    private @Nullable Stocktaking stocktaking;
    private volatile @Nullable Inventory inventory;
    private volatile Predicate<TableName> isVouchedFor = table -> false;

    InventoryWatch(Lake lake, Clock clock, Predicate<String> ofInterest, Consumer<Inventory> onChange) {
        this.lake = lake;
        this.clock = clock;
        this.onChange = onChange;
        this.lookouts =
                new Lookouts(timer, ofInterest, this::seemsGone, table -> isVouchedFor.test(table), this::noteNews);
        timer.setRemoveOnCancelPolicy(true);
        atClose = lake.atClose(this::close);
    }

    /** Takes one inventory. It waits for the catalog, and for stores that answer. */
    Inventory readOnce(Config config) {
        follow(config);
        CompletableFuture<?> firstLooks = lookouts.firstLooks();
        while (!firstLooks.isDone()) {
            after(firstLooks, SILENCE_CHECK_INTERVAL);
            lookouts.giveUpOnSilentStores();
        }
        announceNews();
        if (timer.isShutdown()) {
            // Looks that were cut short must not pass for a complete inventory.
            throw Scheduler.stopped();
        }
        return inventory();
    }

    /** Takes the first configuration, or a changed one. It announces what is known so far, and waits for nothing. */
    public synchronized void follow(Config config) {
        if (timer.isShutdown()) {
            return;
        }
        Inventory before = inventory;
        if (stocktaking == null
                || before == null
                || !accessOf(before.declared()).equals(accessOf(config))) {
            stocktaking = new Stocktaking(
                    lake.sources(config.storageSettings().withClock(clock), config.catalogs()), lookouts);
        }
        if (before == null || !before.declared().equals(config)) {
            lookouts.follow(config, stocktaking.sources());
        }
        announce(config);
    }

    /**
     * Spares the start on a large lake a call for each folder that others know to be a table. If that is out of date, the
     * table is found, and then dropped. The test may wait a few seconds.
     */
    public void takeOnTrust(Predicate<TableName> isKnownTable) {
        isVouchedFor = isKnownTable;
    }

    /** The latest inventory. There is none before the first call of {@link #follow}. */
    public Inventory inventory() {
        return requireNonNull(inventory);
    }

    /** How many notices of that kind there are now, for a metric. */
    public long count(Notice.Kind kind) {
        Inventory known = inventory;
        return known == null ? 0 : known.count(kind);
    }

    /** Waits until every listing and every name in a catalog has been tried, and gives the inventory. */
    public Inventory afterFirstLook() {
        return afterFirstLook(UNTIL_DONE);
    }

    /** Waits as {@link #afterFirstLook()} does, but gives what is known when the time is up. */
    public Inventory afterFirstLook(Duration limit) {
        return after(lookouts.firstLooks(), limit);
    }

    /** Lists a table's schema again, and gives the inventory. It is for a table that another process has found already. */
    public Inventory afterLookingFor(TableName table, Duration limit) {
        return listingOf(table)
                .map(listing -> after(listing.freshLook(), limit))
                .orElseGet(this::inventory);
    }

    /**
     * Finds out whether a discovered table is no longer at its location. One that the file no longer wants is not dropped. Only
     * a fresh listing counts, since another process may have found a table that is newer than this one's last listing.
     */
    public CompletableFuture<Boolean> findsDropped(TableName table, String location) {
        Optional<Lookout<Findings>> listing = listingOf(table);
        BooleanSupplier isLacking = () -> !timer.isShutdown()
                && listingOf(table).equals(listing)
                && listing.map(Lookout::sight)
                        .filter(sight -> sight.failure() == null)
                        .map(Lookout.Sight::answer)
                        .filter(found -> found.lack(table.table(), location))
                        .isPresent();
        return isLacking.getAsBoolean()
                ? listing.orElseThrow().freshLook().thenApply(looked -> isLacking.getAsBoolean())
                : CompletableFuture.completedFuture(false);
    }

    /** Nothing is announced once this returns. */
    @Override
    public synchronized void close() {
        atClose.cancel();
        timer.shutdownNow();
        lookouts.close();
    }

    private Optional<Lookout<Findings>> listingOf(TableName table) {
        return inventory().declared().shares().stream()
                .filter(share -> share.name().equalsIgnoreCase(table.share()))
                .flatMap(share -> share.schemas().stream()
                        .filter(schema -> schema.name().equalsIgnoreCase(table.schema()))
                        .flatMap(schema -> lookouts.listingOf(share.name(), schema).stream()))
                .findFirst();
    }

    private Inventory after(CompletableFuture<?> looks, Duration limit) {
        CompletableFuture<?> wait = looks.copy();
        // The timer of completeOnTimeout would start a thread that never ends.
        Future<?> alarm = timer.schedule(() -> wait.complete(null), limit.toMillis(), TimeUnit.MILLISECONDS);
        wait.join();
        alarm.cancel(false);
        announceNews();
        return inventory();
    }

    private boolean seemsGone(TableName table) {
        Inventory known = inventory;
        return known != null && known.wasAbsent(table);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // announceNews() lets no exception escape.
    private void noteNews() {
        if (!hasNews.getAndSet(true)) {
            timer.schedule(this::announceNews, GATHERING.toMillis(), TimeUnit.MILLISECONDS);
        }
    }

    private synchronized void announceNews() {
        try {
            if (hasNews.get() && !timer.isShutdown()) {
                announce(inventory().declared());
            }
        } catch (RuntimeException bug) {
            LOG.error("Unexpected failure in taking on the tables that were found", bug);
        }
    }

    private void announce(Config config) {
        hasNews.set(false);
        Inventory taken = requireNonNull(stocktaking).take(config);
        inventory = taken;
        onChange.accept(taken);
    }

    /** What every open table depends on. */
    private static List<Object> accessOf(Config config) {
        return List.of(
                config.storage(),
                config.directory(),
                config.signingKey(),
                config.urlLifetime(),
                config.server().endpointUrl(),
                config.catalogs());
    }
}
