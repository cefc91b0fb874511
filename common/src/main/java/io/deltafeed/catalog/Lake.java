package io.deltafeed.catalog;

import io.deltafeed.config.Catalogs;
import io.deltafeed.config.Config;
import io.deltafeed.config.TableLookup;
import io.deltafeed.core.TableName;
import io.deltafeed.log.DeltaTables;
import io.deltafeed.remote.Resolver;
import io.deltafeed.runtime.HeapPlan;
import io.deltafeed.runtime.Machine;
import io.deltafeed.storage.StorageCall;
import io.deltafeed.storage.StorageSettings;
import io.deltafeed.storage.Stores;
import java.time.Clock;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Wires a process's stores, tables and catalogs, and owns their connections, cache and threads. Thread-safe. */
public final class Lake implements AutoCloseable {
    private final Stores stores = new Stores(StorageSettings.defaults());
    private final CatalogClients catalogs;
    private final DeltaTables logs;

    public Lake(HeapPlan heap) {
        this(heap, Resolver.SYSTEM);
    }

    /** @param resolver looks up the hosts of shares and of their files */
    public Lake(HeapPlan heap, Resolver resolver) {
        this.catalogs = new CatalogClients(resolver);
        this.logs = new DeltaTables(heap, Machine.real());
    }

    /** For tables that are known by their location, or by their name in a catalog or a share. */
    public Sources sources(StorageSettings storage, Catalogs settings) {
        return new Sources(settings, catalogs, stores.with(storage), logs);
    }

    /**
     * For a service, which needs a new inventory whenever tables come, go or move.
     *
     * @param onChange is called by one thread at a time, and must not wait for a thread that calls the watch
     */
    public InventoryWatch watch(Clock clock, Consumer<Inventory> onChange) {
        return watch(clock, name -> true, onChange);
    }

    /** Watches only the tables whose own names are of interest. No other table is looked for. */
    public InventoryWatch watch(Clock clock, Predicate<String> ofInterest, Consumer<Inventory> onChange) {
        return new InventoryWatch(this, clock, ofInterest, new InventoryLog().andThen(onChange));
    }

    /** The tables as they are now, for a command. It waits for the catalog, and for stores that answer. */
    public Inventory read(Config config) {
        return read(config, name -> true);
    }

    /** The tables that a name may mean, for a command about one table. No other table is looked for. */
    public Inventory read(Config config, String tableName) {
        String own = tableName.substring(tableName.lastIndexOf('.') + 1);
        Config narrowed = config.discoveringOnly(
                (share, schema) -> TableLookup.mayMean(tableName, new TableName(share.name(), schema.name(), own))
                        && schema.tables().stream()
                                .noneMatch(listed -> listed.name().table().equalsIgnoreCase(own)));
        return read(narrowed, own::equalsIgnoreCase);
    }

    private Inventory read(Config config, Predicate<String> ofInterest) {
        try (InventoryWatch watch = new InventoryWatch(this, Clock.systemUTC(), ofInterest, inventory -> {})) {
            return watch.readOnce(config);
        }
    }

    /** How many calls of this kind all tables have made. */
    public long calls(StorageCall kind) {
        return stores.calls(kind);
    }

    Machine.Alarm atClose(Runnable action) {
        return logs.atClose(cause -> action.run());
    }

    /** Ends its watches, streams, connections and threads, and breaks off the calls that are under way. It waits for nothing. */
    @Override
    public void close() {
        try (stores;
                catalogs) {
            logs.close();
        }
    }
}
