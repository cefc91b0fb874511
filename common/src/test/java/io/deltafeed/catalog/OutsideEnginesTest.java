package io.deltafeed.catalog;

import static io.deltafeed.catalog.Lakes.assertFails;
import static io.deltafeed.catalog.Lakes.await;
import static io.deltafeed.catalog.Lakes.log;
import static io.deltafeed.catalog.Lakes.names;
import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.core.ErrorCode;
import io.deltafeed.testkit.FakeCatalog;
import io.deltafeed.testkit.TestLog;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A policy on a schema of Databricks need not show in a table's {@code row_filter} or {@code mask}. */
class OutsideEnginesTest {
    private static final String DISCOVER = "discover: {location: 'uc://main.sales'}";
    private static final String READ = "HAS_DIRECT_EXTERNAL_ENGINE_READ_SUPPORT";

    @AutoClose
    final Lakes lakes = new Lakes();

    @TempDir
    Path folder;

    private FakeCatalog.Table register(String name, String... capabilities) {
        return lakes.catalog.register(
                name, TestLog.create(folder.resolve(name)).root(), table -> table.capabilities = List.of(capabilities));
    }

    @ParameterizedTest
    @ValueSource(strings = {"own", "vended"})
    void onlyATableWithTheCapabilityIsListedOrRead(String credentials) {
        String unity = lakes.unity("credentials: " + credentials);
        register("open", "HAS_STORAGE", READ);
        register("guarded", "HAS_STORAGE");
        register("bare");
        lakes.catalog.register(
                        "unsaid", TestLog.create(folder.resolve("unsaid")).root())
                .fields = Map.of("metastore_id", "m");

        Inventory found = lakes.read(DISCOVER, unity);

        assertThat(names(found)).containsExactly("open");
        assertThat(found.notices())
                .hasSize(3)
                .allMatch(notice ->
                        notice.kind() == Notice.Kind.LEFT_OUT && notice.text().contains(READ));
        assertThat(lakes.open("open", unity).latestVersion()).isZero();
        for (String closed : List.of("guarded", "bare", "unsaid")) {
            assertFails(ErrorCode.CATALOG_DENIED, lakes.open(closed, unity)::head)
                    .contains(closed + " is closed to outside engines");
        }
    }

    @Test
    void aNamedTableStopsWhileItLacksTheCapability() {
        FakeCatalog.Table orders = register("orders", READ);
        InventoryWatch lake =
                lakes.watch("tables: [{name: t, location: 'uc://main.sales.orders'}]", lakes.unity("credentials: own"));
        assertThat(log(lake.inventory(), "t").latestVersion()).isZero();

        orders.capabilities = List.of();
        await().untilAsserted(() -> assertFails(ErrorCode.CATALOG_DENIED, log(lake.inventory(), "t")::head));

        orders.capabilities = List.of(READ);
        await().ignoreExceptions().until(() -> log(lake.inventory(), "t").latestVersion() == 0);
    }

    @Test
    void discoveredTablesStopWhileTheCatalogRefusesTheirListingAndNotWhileItIsAway() {
        register("orders", READ);
        InventoryWatch lake = lakes.watch(DISCOVER, lakes.unity("credentials: own"));

        lakes.catalog.fault = call -> new FakeCatalog.Reply(403, Map.of("error_code", "PERMISSION_DENIED"));
        assertFails(ErrorCode.CATALOG_DENIED, log(Lakes.rescan(lake), "orders")::head);

        lakes.catalog.fault = call -> null;
        assertThat(log(Lakes.rescan(lake), "orders").latestVersion()).isZero();

        lakes.catalog.fault = call -> new FakeCatalog.Reply(503, "");
        assertThat(log(Lakes.rescan(lake), "orders").latestVersion()).isZero();
    }

    @Test
    void aDiscoveredTableLeavesWhileItLacksTheCapability() {
        FakeCatalog.Table orders = register("orders", READ);
        InventoryWatch lake = lakes.watch(DISCOVER, lakes.unity("credentials: own"));
        assertThat(names(lake.inventory())).containsExactly("orders");

        orders.capabilities = List.of();
        assertThat(names(Lakes.rescan(lake))).isEmpty();

        orders.capabilities = List.of(READ);
        assertThat(names(Lakes.rescan(lake))).containsExactly("orders");
    }
}
