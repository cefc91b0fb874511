package io.deltafeed.server;

import static java.util.Objects.requireNonNull;

import io.deltafeed.catalog.Inventory;
import io.deltafeed.catalog.InventoryWatch;
import io.deltafeed.catalog.Lake;
import io.deltafeed.catalog.Notice;
import io.deltafeed.config.Config;
import io.deltafeed.config.ConfigReloader;
import io.deltafeed.config.ServerConfig;
import io.deltafeed.core.TableName;
import io.deltafeed.runtime.HeapPlan;
import io.deltafeed.server.access.Catalog;
import io.deltafeed.server.access.Tokens;
import io.deltafeed.server.files.FileRoute;
import io.deltafeed.server.limits.LongPolls;
import io.deltafeed.server.limits.RequestMemory;
import io.deltafeed.server.limits.Slots;
import io.deltafeed.server.limits.SpillBudget;
import io.deltafeed.server.listings.ListingRoutes;
import io.deltafeed.server.login.Issuers;
import io.deltafeed.server.login.Logins;
import io.deltafeed.server.monitoring.MonitoringRoutes;
import io.deltafeed.server.tables.QueryRoutes;
import io.deltafeed.server.tables.RowRoute;
import io.deltafeed.server.tables.SnapshotCursors;
import io.deltafeed.server.tables.TableRoutes;
import io.deltafeed.storage.StorageCall;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** All that stands behind the listener. Caches, connections and limits last across reloads; the catalog is replaced. */
final class Backend implements AutoCloseable {
    private static final int DOWNLOADS_PER_SHARE = 256;

    private static final Duration PATIENCE_FOR_LISTINGS = Duration.ofSeconds(3);

    private final Clock clock;
    private final HeapPlan heap = HeapPlan.forServing();
    private final Lake lake = new Lake(heap);
    private final RequestMemory memory = new RequestMemory(heap, HeapPlan.MEGABYTES_PER_RECIPIENT);
    private final SnapshotCursors cursors = new SnapshotCursors(memory);
    private final Slots downloads = new Slots(DOWNLOADS_PER_SHARE);

    private final PrometheusMeterRegistry meters = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    private final MonitoringRoutes monitoring = new MonitoringRoutes(meters);
    private final Slots responses;
    private final LongPolls longPolls;
    private final RowRoute rows;
    private final Issuers issuers;
    private final InventoryWatch inventories;
    private volatile @Nullable Catalog catalog;
    private volatile boolean isFileRejected;
    private volatile boolean isRestartPending;

    Backend(Config config, Clock clock) {
        ServerConfig.Limits limits = config.server().limits();
        this.clock = clock;

        this.responses = new Slots(limits.responsesPerRecipient());
        this.longPolls = new LongPolls(limits.waitingRequests().orElse(HeapPlan.DEFAULT_MAX_LONG_POLLS));
        this.rows = new RowRoute(this::catalog, responses, longPolls, memory, new SpillBudget(limits.spillBytes()));
        this.issuers = new Issuers(clock);
        this.inventories = lake.watch(clock, this::offer);
        inventories.follow(config);
        inventories.inventory().warmUpStores();
        measure();
    }

    Catalog catalog() {
        return requireNonNull(catalog);
    }

    HeapPlan heap() {
        return heap;
    }

    LongPolls longPolls() {
        return longPolls;
    }

    /** A listing that takes longer than a moment goes on behind, and its schema answers 503 until then. */
    void serve(Config config) {
        inventories.follow(config);
        inventories.afterFirstLook(PATIENCE_FOR_LISTINGS);
    }

    void setFileRejected(boolean isRejected) {
        isFileRejected = isRejected;
    }

    void setRestartPending(boolean isPending) {
        isRestartPending = isPending;
    }

    List<Object> routes() {
        return List.of(
                monitoring,
                new ListingRoutes(),
                new TableRoutes(memory),
                new QueryRoutes(this::catalog, responses, memory, longPolls, cursors),
                rows,
                new FileRoute(downloads, this::lookFor));
    }

    /** How many threads the routes can hold for long. */
    int longRequests() {
        return responses.total() + downloads.total() + 2 * Slots.STANDBY_REQUESTS;
    }

    MeterRegistry meters() {
        return meters;
    }

    private void measure() {
        Gauge.builder(ConfigReloader.REJECTED_METRIC, () -> isFileRejected ? 1 : 0)
                .register(meters);
        Gauge.builder(ConfigReloader.RESTART_PENDING_METRIC, () -> isRestartPending ? 1 : 0)
                .register(meters);
        Gauge.builder("deltafeed.responses.active", responses::used).register(meters);
        Gauge.builder("deltafeed.downloads.active", downloads::used).register(meters);
        Gauge.builder("deltafeed.requests.waiting", longPolls::count).register(meters);
        for (Notice.Kind kind : Notice.Kind.values()) {
            Gauge.builder(Notice.METRIC, () -> inventories.count(kind))
                    .tag("kind", kind.name().toLowerCase(Locale.ROOT))
                    .register(meters);
        }
        for (StorageCall kind : StorageCall.values()) {
            FunctionCounter.builder("deltafeed.storage.calls", lake, counted -> (double) counted.calls(kind))
                    .tag("kind", kind.name().toLowerCase(Locale.ROOT))
                    .register(meters);
        }
    }

    private void offer(Inventory inventory) {
        Config config = inventory.config();
        issuers.keepOnly(config.access().issuers());
        catalog = new Catalog(
                inventory,
                new Logins(config, issuers, clock),
                new Tokens(config.storageSettings().signingKey(), clock));
    }

    private Catalog lookFor(TableName table) {
        inventories.afterLookingFor(table, PATIENCE_FOR_LISTINGS);
        return catalog();
    }

    @Override
    public void close() {
        try (lake;
                cursors;
                rows;
                inventories;
                monitoring) {
            longPolls.close();
        }
    }
}
