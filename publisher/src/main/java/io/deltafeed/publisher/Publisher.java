package io.deltafeed.publisher;

import io.deltafeed.catalog.Inventory;
import io.deltafeed.catalog.InventoryWatch;
import io.deltafeed.catalog.Lake;
import io.deltafeed.config.Config;
import io.deltafeed.config.DiscoveryConfig;
import io.deltafeed.config.TableConfig;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.publisher.admin.StatusReader;
import io.deltafeed.publisher.kafka.Cluster;
import io.deltafeed.publisher.kafka.StatusExchange;
import io.deltafeed.publisher.lines.LinePublisher;
import io.deltafeed.publisher.rows.RowPublisher;
import io.deltafeed.publisher.status.FeedStatus;
import io.deltafeed.publisher.status.OfferedCommands;
import io.deltafeed.publisher.status.ProcessStatus;
import io.deltafeed.publisher.status.PublisherMetrics;
import io.deltafeed.publisher.status.StatusBoard;
import io.deltafeed.publisher.status.StatusServer;
import io.deltafeed.publisher.table.PublishedTable;
import io.deltafeed.registry.SchemaRegistry;
import io.deltafeed.runtime.HeapPlan;
import io.deltafeed.runtime.RateLimit;
import java.time.Clock;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One publishing process: it takes its share of the configured tables, and tails them until it is closed. */
public final class Publisher implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Publisher.class);

    private final StartSettings startSettings;
    private final Cluster cluster;
    private final ProcessFacts facts;
    private final ProcessStatus status;
    private final StatusExchange exchange;
    private final LinePublisher lines;
    private final RowPublisher rows;
    private final RateLimit bytes = new RateLimit(Optional.empty(), System::nanoTime);
    private final HeapPlan heap = HeapPlan.forReading();
    private final Lake lake = new Lake(heap);
    private final CompletableFuture<Void> fatal = new CompletableFuture<>();
    private final InventoryWatch inventories;
    private @Nullable StatusServer statusServer;
    private volatile Map<String, PublishedTable> tables = Map.of();

    // Used only by runTables, which the watch calls on one thread at a time.
    private List<Object> commonToTables = List.of();
    private Optional<SchemaRegistry> registry = Optional.empty();

    private Publisher(Config config, int statusPort) {
        this.startSettings = new StartSettings(config);
        this.cluster = new Cluster(config);
        this.inventories = lake.watch(Clock.systemUTC(), this::runTables);
        PublisherMetrics metrics = new PublisherMetrics();
        StatusBoard board = new StatusBoard(Clock.systemUTC(), metrics);
        this.rows = new RowPublisher(cluster, board, bytes);
        this.lines = new LinePublisher(cluster, board, bytes, fatal::completeExceptionally);
        this.facts = new ProcessFacts(cluster, lines, rows);
        this.status = new ProcessStatus(board, facts, () -> ProcessFacts.nameOfProcess(statusPort));
        this.exchange = new StatusExchange(cluster, status, lines::memberId);
        inventories.takeOnTrust(table -> {
            exchange.awaitFirstReading();
            return status.hasHeardWellOf(table.toString());
        });
        metrics.watchProcess(status, lake, inventories::count);
        metrics.watchKafka(status, cluster.link()::throttle);
    }

    /** Returns at once. If Kafka is away, it says so in the log and keeps trying. */
    public static Publisher start(Config config) {
        return start(config, config.publisher().port(), new OfferedCommands(config, null));
    }

    /**
     * Starts for a command that knows the configuration's file.
     *
     * @param statusPort takes the place of {@code publisher.port}; with 0, there is no status server
     */
    public static Publisher start(Config config, int statusPort, OfferedCommands commands) {
        if (config.tables().stream().noneMatch(table -> table.publish().isPresent())
                && config.discoveries().stream().noneMatch(DiscoveryConfig::publishes)) {
            throw ErrorCode.INVALID_CONFIGURATION.error(
                    "No table has 'publish:', so there is nothing to publish. Add 'publish: {}' to a table.");
        }
        Publisher publisher = new Publisher(config, statusPort);
        try {
            publisher.begin(config, statusPort, commands);
            return publisher;
        } catch (RuntimeException e) {
            publisher.close();
            throw e;
        }
    }

    /** Adds, changes and removes tables. The others go on undisturbed, unless the settings of storage or the registry have changed. */
    public synchronized void reload(Config changed) {
        List<String> pending = startSettings.changedIn(changed);
        if (!pending.isEmpty() && !pending.equals(status.restartPending())) {
            LOG.warn("A restart is waiting: the changes of {} take effect only then", String.join(", ", pending));
        }
        status.setRestartPending(pending);
        inventories.follow(PublishedTable.relevantPartOf(changed));
        // The change may have mended what stopped a table.
        lines.wakeUnsettled();
    }

    /** Shows in the status that the configuration file has been rejected, or with an empty cause that it is in use. */
    public void showRejection(Optional<String> cause) {
        status.setRejection(cause.orElse(null));
    }

    /** The status of the lines and the rows that this process owns. */
    public List<FeedStatus> statuses() {
        ProcessStatus.View view = status.view();
        return view.overview().tables().stream()
                .filter(table -> view.own().contains(table.id()))
                .toList();
    }

    /** Follows every table, whoever owns it, to the version that it has now. It first waits for the listings of tables. */
    public CatchUp catchUp() {
        // A table that was dropped while no publisher ran must not count as one that failed.
        inventories.takeOnTrust(table -> false);
        Inventory inventory = inventories.afterFirstLook();
        return new CatchUp(
                List.copyOf(tables.values()),
                () -> {
                    inventory.requireComplete();
                    lines.listings().requireStored();
                },
                status.board(),
                lines,
                rows,
                new StatusReader(cluster),
                fatal);
    }

    /** Fails if the process is no longer fit to go on, as when it runs out of memory. It never succeeds. */
    public CompletableFuture<?> fatalFailure() {
        return fatal;
    }

    /** Ends or aborts open transactions, and hands the tables over. */
    @Override
    public synchronized void close() {
        inventories.close();
        lines.close();
        rows.close();
        exchange.close();
        if (statusServer != null) {
            statusServer.close();
        }
        cluster.close();
        lake.close();
    }

    private synchronized void begin(Config config, int statusPort, OfferedCommands commands) {

        if (statusPort != 0) {
            statusServer = new StatusServer(config.publisher().host(), statusPort, status, commands);
            LOG.info(
                    "Status and metrics are at http://{}:{}/",
                    config.publisher().host(),
                    statusPort);
        }
        inventories.follow(PublishedTable.relevantPartOf(config));
        inventories.inventory().warmUpStores();
        if (inventories.inventory().declared().discoveries().isEmpty()) {
            LOG.info("Publishing {} {} as {}", tables.size(), tables.size() == 1 ? "table" : "tables", cluster.name());
        } else {
            LOG.info("Publishing tables as they are found, as {}", cluster.name());
        }
        lines.start();
    }

    private void runTables(Inventory inventory) {
        Config now = inventory.config();
        bytes.set(now.publisher().maxBytesPerSecond());
        boolean renewAll = !commonToTables(now).equals(commonToTables);
        if (renewAll) {
            commonToTables = commonToTables(now);
            registry = now.schemaRegistry().map(SchemaRegistry::new);
        }

        Map<String, PublishedTable> wanted = new LinkedHashMap<>();
        UnaryOperator<TableConfig> inForce = table ->
                startSettings.applyTo(table, now, tables.get(table.name().toString()));
        for (PublishedTable table : PublishedTable.allOf(inventory, registry, inForce)) {
            PublishedTable running = tables.get(table.name());
            wanted.put(table.name(), !renewAll && table.equals(running) ? running : table);
        }
        if (wanted.size() > HeapPlan.MAX_PUBLISHED_TABLES && tables.size() <= HeapPlan.MAX_PUBLISHED_TABLES) {
            LOG.warn(
                    "The heap is planned for {} tables, and there are {}. Raise -Xmx by 40 MiB for each further thousand, or a backlog may exhaust it",
                    HeapPlan.MAX_PUBLISHED_TABLES,
                    wanted.size());
        }
        heap.setPublishedTables(wanted.size());
        tables = wanted;
        facts.setTables(wanted.values(), inventory.notices());
        lines.listings().follow(inventory);
        lines.publish(tables, now.publisher());
        rows.publish(tables.values(), inventories);
    }

    private static List<Object> commonToTables(Config config) {
        return List.of(
                config.schemaRegistry(),
                config.publisher().pollInterval(),
                config.publisher().listInterval(),
                config.publisher().maxBytesPerSecond().isPresent());
    }
}
