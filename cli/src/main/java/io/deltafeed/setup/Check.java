package io.deltafeed.setup;

import io.deltafeed.catalog.Inventory;
import io.deltafeed.catalog.Lake;
import io.deltafeed.config.Config;
import io.deltafeed.config.PublishConfig;
import io.deltafeed.config.ServerConfig;
import io.deltafeed.config.TableConfig;
import io.deltafeed.config.TlsConfig;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.Threads;
import io.deltafeed.log.DeltaTables;
import io.deltafeed.publisher.rows.SharedKeyedTopic;
import io.deltafeed.registry.SchemaRegistry;
import io.deltafeed.rows.RowOptions;
import io.deltafeed.server.QueryService;
import io.deltafeed.storage.Stores;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.function.Consumer;

/** Tries everything that a configuration names. It changes nothing, and is safe beside running services. */
public final class Check {
    private static final int TABLES_AT_ONCE = 16;

    private Check() {}

    /** Reports in the configuration's order, each finding as soon as it can. */
    public static void run(Config declared, String fileName, Consumer<Finding> report) {
        // Local files' URLs need a query service, and the real one may not be running, or not with this configuration.
        try (QueryService service = QueryService.start(onFreePort(declared, Optional.empty()));
                Stores stores = new Stores(declared.storageSettings());
                DeltaTables logs = new DeltaTables()) {
            Inventory inventory = Lake.read(service.config().withShares(declared.shares()), stores, logs);
            Config config = inventory.config();
            service.reload(onFreePort(declared, Optional.empty()).withShares(config.shares()));
            report.accept(Finding.ok(
                    fileName,
                    "tables: "
                            + config.tables().stream()
                                    .filter(TableConfig::served)
                                    .count() + " shared, "
                            + config.tables().stream()
                                    .filter(table -> table.publish().isPresent())
                                    .count() + " published"));
            DiscoveryCheck.run(inventory, report);
            AccessCheck.run(declared.access(), report);
            if (declared.server().tls().isPresent()) {
                report.accept(tryCertificate(declared));
            }
            tryTables(inventory, report);
            tryPublishing(inventory, report);
        }
    }

    private static void tryPublishing(Inventory inventory, Consumer<Finding> report) {
        Config config = inventory.config();
        if (config.tables().stream().anyMatch(Check::sortsByKey)) {
            report.accept(TempFolderCheck.run());
        }
        SharedKeyedTopic.allOf(config)
                .forEach(shared -> report.accept(Finding.warn("topic " + shared.topic(), shared.warning())));
        if (!config.kafka().values().isEmpty()
                || config.tables().stream().anyMatch(table -> table.publish().isPresent())) {
            KafkaCheck.run(inventory, report);
        }
    }

    private static Finding tryCertificate(Config config) {
        try {
            QueryService.start(onFreePort(config, config.server().tls())).close();
            return Finding.ok("ssl", "the certificate and its key load");
        } catch (DeltafeedException e) {
            return Finding.fail("ssl", e);
        }
    }

    private static void tryTables(Inventory inventory, Consumer<Finding> report) {
        Config config = inventory.config();
        UrlCheck urls = new UrlCheck();
        Optional<SchemaRegistry> registry = config.schemaRegistry().map(SchemaRegistry::new);
        ExecutorService pool = Threads.pool("check", TABLES_AT_ONCE);
        try {
            List<CompletableFuture<List<Finding>>> results = config.tables().stream()
                    .map(table -> CompletableFuture.supplyAsync(
                            () -> TableCheck.run(table, inventory.logOf(table), urls, registry), pool))
                    .toList();
            results.forEach(result -> result.join().forEach(report));
        } finally {
            pool.shutdownNow();
        }
    }

    /** Without tables, which are listed only once. */
    private static Config onFreePort(Config config, Optional<TlsConfig> tls) {
        ServerConfig server = config.server();
        return config.withShares(List.of())
                .withServer(new ServerConfig(
                        "127.0.0.1", 0, server.endpoint(), Optional.empty(), tls, server.queries(), server.limits()));
    }

    private static boolean sortsByKey(TableConfig table) {
        boolean givesRows = table.accessModes().contains(TableConfig.AccessMode.ROWS)
                || table.publish().flatMap(PublishConfig::rows).isPresent();
        return givesRows && !RowOptions.of(table).keys().isEmpty();
    }
}
