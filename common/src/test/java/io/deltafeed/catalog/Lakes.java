package io.deltafeed.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.deltafeed.config.Config;
import io.deltafeed.config.TableConfig;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Json;
import io.deltafeed.core.TableName;
import io.deltafeed.log.DeltaTable;
import io.deltafeed.rows.RowOptions;
import io.deltafeed.rows.RowStream;
import io.deltafeed.rows.StreamPosition;
import io.deltafeed.runtime.HeapPlan;
import io.deltafeed.testkit.FakeCatalog;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.assertj.core.api.AbstractStringAssert;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import tools.jackson.databind.node.ObjectNode;

/** One test's storage, logs and lakes. Tables are {@code s.d.NAME}. */
final class Lakes implements AutoCloseable {

    final Lake lake = new Lake(HeapPlan.forReading());
    final FakeCatalog catalog = new FakeCatalog();
    private final List<InventoryWatch> started = new ArrayList<>();

    static ConditionFactory await() {
        return Awaitility.await().atMost(Duration.ofMinutes(1)).pollInterval(Duration.ofMillis(20));
    }

    static AbstractStringAssert<?> assertFails(ErrorCode code, Runnable action) {
        DeltafeedException failure = catchThrowableOfType(DeltafeedException.class, action::run);
        assertThat(failure)
                .isNotNull()
                .extracting(DeltafeedException::code)
                .as("%s", failure)
                .isEqualTo(code);
        return assertThat(failure.getMessage());
    }

    static List<String> names(Inventory inventory) {
        return inventory.config().tables().stream()
                .map(table -> table.name().table())
                .toList();
    }

    static TableConfig table(Inventory inventory, String name) {
        return inventory.config().table("s.d." + name).orElseThrow();
    }

    static DeltaTable log(Inventory inventory, String name) {
        return inventory.logOf(table(inventory, name));
    }

    /** The events of all versions, without the times of reading. */
    static List<String> events(DeltaTable table, StreamPosition from) {
        RowOptions options = RowOptions.of(new TableName("s", "d", "t")).withKeys(List.of("id"));
        return RowStream.open(table, options, from, table.latestVersion())
                .events()
                .<String>map(event -> ((ObjectNode) Json.MAPPER.readTree(event.value()))
                        .without("ts_ms")
                        .toString())
                .toList();
    }

    static List<String> events(DeltaTable table) {
        return events(table, StreamPosition.before(table, 0));
    }

    /** With the keys of the one schema, and with any others at the top. */
    Config config(String schema, String... top) {
        String unity = Stream.of(top).anyMatch(key -> key.startsWith("unityCatalog")) ? "" : unity("");
        return Config.parse("signingKey: k\n" + unity + "\n" + String.join("\n", top)
                + "\nshares: [{name: s, schemas: [{name: d, " + schema + "}]}]");
    }

    String unity(String settings) {
        return "unityCatalog: {url: '" + catalog.url() + "', checkIntervalSeconds: 1, " + settings + "}";
    }

    Inventory read(String schema, String... top) {
        return lake.read(config(schema, top));
    }

    DeltaTable openFolder(Path table) {
        return log(read("tables: [{name: t, location: '" + table + "'}]"), "t");
    }

    /** The table of that name in the catalog. */
    DeltaTable open(String name, String... top) {
        return log(read("tables: [{name: t, location: 'uc://main.sales." + name + "'}]", top), "t");
    }

    InventoryWatch watch(String schema, String... top) {
        InventoryWatch watch = lake.watch(Clock.systemUTC(), inventory -> {});
        started.add(watch);
        watch.follow(config(schema, top));
        watch.afterFirstLook();
        return watch;
    }

    static Inventory rescan(InventoryWatch lake) {
        return lake.afterLookingFor(new TableName("s", "d", "any"), Duration.ofMinutes(1));
    }

    @Override
    public void close() {
        started.forEach(InventoryWatch::close);
        catalog.close();
        lake.close();
    }
}
