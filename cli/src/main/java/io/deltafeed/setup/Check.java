package io.deltafeed.setup;

import io.deltafeed.config.Config;
import io.deltafeed.config.PublishConfig;
import io.deltafeed.config.Recipient;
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
import java.time.Instant;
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
    public static void run(Config config, Consumer<Finding> report) {
        tryAccess(config, report);
        if (config.server().tls().isPresent()) {
            report.accept(tryCertificate(config));
        }
        // Local files' URLs need a query service, and the real one may not be running, or not with this configuration.
        try (QueryService service = QueryService.start(onFreePort(config, Optional.empty()))) {
            tryTables(service.config(), report);
        }
        if (config.tables().stream().anyMatch(Check::sortsByKey)) {
            report.accept(TempFolderCheck.run());
        }
        SharedKeyedTopic.allOf(config)
                .forEach(shared -> report.accept(Finding.warn("topic " + shared.topic(), shared.warning())));
        if (!config.kafka().values().isEmpty()
                || config.tables().stream().anyMatch(table -> table.publish().isPresent())) {
            KafkaCheck.run(config, report);
        }
    }

    private static void tryAccess(Config config, Consumer<Finding> report) {
        if (config.tables().isEmpty()) {
            report.accept(Finding.warn("shares", "There is no table. List some under 'shares'."));
        }
        if (config.access().open()) {
            report.accept(Finding.warn(
                    "access", "Anyone on this machine can read every share. Add 'authorization' or 'recipients'."));
        }
        for (Recipient recipient : config.access().recipients()) {
            if (recipient.tokens().stream().noneMatch(token -> token.isValidAt(Instant.now()))) {
                report.accept(Finding.warn(
                        "access",
                        "Every token of " + recipient.name() + " has expired. Add one, or remove the recipient."));
            }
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

    private static void tryTables(Config config, Consumer<Finding> report) {
        UrlCheck urls = new UrlCheck();
        Optional<SchemaRegistry> registry = config.schemaRegistry().map(SchemaRegistry::new);
        ExecutorService pool = Threads.pool("check", TABLES_AT_ONCE);
        try (Stores stores = new Stores(config.storageSettings());
                DeltaTables tables = new DeltaTables()) {
            List<CompletableFuture<List<Finding>>> results = config.tables().stream()
                    .map(table -> CompletableFuture.supplyAsync(
                            () -> TableCheck.run(
                                    table,
                                    tables.open(
                                            stores.table(table.name(), table.location(), table.auxiliaryLocations())),
                                    urls,
                                    registry),
                            pool))
                    .toList();
            results.forEach(result -> result.join().forEach(report));
        } finally {
            pool.shutdownNow();
        }
    }

    private static Config onFreePort(Config config, Optional<TlsConfig> tls) {
        ServerConfig server = config.server();
        return config.withServer(new ServerConfig(
                "127.0.0.1", 0, server.endpoint(), Optional.empty(), tls, server.queries(), server.limits()));
    }

    private static boolean sortsByKey(TableConfig table) {
        boolean givesRows = table.accessModes().contains(TableConfig.AccessMode.ROWS)
                || table.publish().flatMap(PublishConfig::rows).isPresent();
        return givesRows && !RowOptions.of(table).keys().isEmpty();
    }
}
