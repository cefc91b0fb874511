package io.deltafeed.setup;

import io.deltafeed.catalog.Inquiry;
import io.deltafeed.catalog.Inventory;
import io.deltafeed.catalog.Lake;
import io.deltafeed.config.Config;
import io.deltafeed.config.PublishConfig;
import io.deltafeed.config.ServerConfig;
import io.deltafeed.config.TableConfig;
import io.deltafeed.config.TlsConfig;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.TableName;
import io.deltafeed.log.DeltaTable;
import io.deltafeed.registry.SchemaRegistry;
import io.deltafeed.runtime.HeapPlan;
import io.deltafeed.server.QueryService;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** Tries everything that a configuration names. It changes no topic or position, and is safe beside running services. */
public final class Check {
    private Check() {}

    /** Tries the named tables, or without names the whole configuration. */
    public static CheckReport run(Config declared, List<String> tableNames) {
        List<Finding> findings = new ArrayList<>();
        // Local files' URLs need a query service, and the real one may not be running, or not with this configuration.
        try (QueryService service = QueryService.start(onFreePort(declared, Optional.empty()));
                Lake lake = new Lake(HeapPlan.forReading())) {
            Inventory whole = lake.read(service.config().withShares(declared.shares()));
            Inventory inventory = tableNames.isEmpty() ? whole : whole.narrowedTo(tableNames);
            service.reload(onFreePort(declared, Optional.empty())
                    .withShares(inventory.config().shares()));
            DiscoveryCheck.run(inventory, findings::add);
            if (tableNames.isEmpty()) {
                AccessCheck.run(declared.access(), findings::add);
                if (declared.server().tls().isPresent()) {
                    findings.add(tryCertificate(declared));
                }
            }
            ShareCheck.tryProfiles(inventory, findings::add);
            findings.addAll(tryTables(inventory));
            tryPublishing(inventory, finding -> {
                if (!repeats(finding, findings)) {
                    findings.add(finding);
                }
            });
            return CheckReport.of(inventory.config().tables(), findings);
        }
    }

    /** One cause often fails a table, its lines and its rows in turn. Only changed settings differ for each of them. */
    private static boolean repeats(Finding finding, List<Finding> earlier) {
        return finding.code() != null
                && !finding.code().equals(ErrorCode.POSITION_UNSAFE.name())
                && earlier.stream()
                        .anyMatch(other -> other.subject().equals(finding.subject())
                                && finding.code().equals(other.code()));
    }

    private static void tryPublishing(Inventory inventory, Consumer<Finding> report) {
        Config config = inventory.config();
        if (config.tables().stream().anyMatch(Check::sortsByKey)) {
            report.accept(TempFolderCheck.run());
        }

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

    private static List<Finding> tryTables(Inventory inventory) {
        UrlCheck urls = new UrlCheck();
        Optional<SchemaRegistry> registry = inventory.config().schemaRegistry().map(SchemaRegistry::new);
        Map<TableName, Inquiry<List<Finding>>> asked = new LinkedHashMap<>();
        for (TableConfig table : inventory.config().tables()) {
            DeltaTable log = inventory.logOf(table);
            asked.put(table.name(), new Inquiry<>(log, () -> TableCheck.run(table, log, urls, registry)));
        }
        List<Finding> findings = new ArrayList<>();
        asked.forEach((table, inquiry) ->
                findings.addAll(inquiry.answerOr(silence -> List.of(Finding.fail(table, silence)))));
        return findings;
    }

    /** Gives the trial server a free port. It starts without tables, so that they are not listed twice. */
    private static Config onFreePort(Config config, Optional<TlsConfig> tls) {
        ServerConfig server = config.server();
        return config.withShares(List.of())
                .withServer(new ServerConfig(
                        "127.0.0.1", 0, server.endpoint(), Optional.empty(), tls, server.queries(), server.limits()));
    }

    private static boolean sortsByKey(TableConfig table) {
        boolean givesRows = table.accessModes().contains(TableConfig.AccessMode.ROWS)
                || table.publish().flatMap(PublishConfig::rows).isPresent();
        return givesRows && !table.rowOptions().keys().isEmpty();
    }
}
