package io.deltafeed.catalog;

import io.deltafeed.catalog.TableEntry.Registration;
import io.deltafeed.config.CatalogName;
import io.deltafeed.config.Catalogs;
import io.deltafeed.config.DiscoveryConfig;
import io.deltafeed.config.UnityCatalogConfig;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.TableName;
import io.deltafeed.log.DeltaTable;
import io.deltafeed.log.DeltaTables;
import io.deltafeed.sharing.SharingServer;
import io.deltafeed.storage.Stores;
import io.deltafeed.storage.TableFiles;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Storage, catalogs and shares under one configuration: the one place where a location becomes a table. Thread-safe. */
public final class Sources {
    private static final TableName LISTER = new TableName("deltafeed", "discover", "folders");

    private final Stores stores;
    private final DeltaTables logs;
    private final Catalogs settings;
    private final CatalogClients clients;
    private final Optional<UnityCatalog> unity;

    Sources(Catalogs settings, CatalogClients clients, Stores stores, DeltaTables logs) {
        this.stores = stores;
        this.logs = logs;
        this.settings = settings;
        this.clients = clients;
        this.unity = settings.unity().map(clients::unity);
    }

    public Stores stores() {
        return stores;
    }

    /** Asks the catalog for a table. */
    public TableEntry find(CatalogName table) {
        return catalogOf(table).find(table);
    }

    /** Asks the catalog for a schema's tables. */
    public Listing list(CatalogName schema, Predicate<String> wanted) {
        return catalogOf(schema).list(schema, wanted);
    }

    /** Lists a location once, for the names of its tables: also of those that its patterns or the catalog leave out. */
    public Set<String> namesAt(DiscoveryConfig discover) {
        return new Discovery(discover.location()).allNames(this, discover::wants);
    }

    /** The server that a profile file names. This does not read the file yet. */
    public SharingServer shareOf(String profileFile) {
        return clients.share(profileFile, settings.shares());
    }

    /** For listing a location that need not be a table. */
    public TableFiles filesUnder(String location) {
        return stores.table(LISTER, location, List.of());
    }

    /** Touches neither storage nor the catalog, so it cannot fail. */
    public DeltaTable open(TableName name, TableEntry table, List<String> auxiliaryLocations) {
        return open(name, table, auxiliaryLocations, () -> {});
    }

    /** @param onDoubt is called when reading the table shows that the entry may no longer hold */
    DeltaTable open(TableName name, TableEntry table, List<String> auxiliaryLocations, Runnable onDoubt) {
        Optional<CatalogName> inShare = CatalogName.parse(table.location())
                .filter(named ->
                        named.kind() == CatalogName.Kind.SHARE && named.table().isPresent());
        if (inShare.isPresent()) {
            return openShared(inShare.get());
        }
        DeltaTable log = openLog(name, table, auxiliaryLocations, onDoubt);
        log.whenAbsent(onDoubt);
        return log;
    }

    private DeltaTable openShared(CatalogName table) {
        TableName inShare =
                new TableName(table.share(), table.schema(), table.table().orElseThrow());
        return logs.open(shareOf(table.profileFile()).table(inShare), "the share of " + table.profileFile());
    }

    private DeltaTable openLog(TableName name, TableEntry table, List<String> auxiliaryLocations, Runnable onDoubt) {
        Registration registered = table.registration().orElse(null);
        if (registered == null) {
            return logs.open(stores.table(name, table.location(), auxiliaryLocations));
        }
        boolean isVending = registered.name().kind() == CatalogName.Kind.UNITY
                && settings.unity()
                        .filter(config -> config.credentials() == UnityCatalogConfig.Credentials.VENDED)
                        .isPresent();
        TableFiles files = isVending
                ? stores.table(
                        name,
                        registered.storageLocation(),
                        auxiliaryLocations,
                        () -> ask(() -> unity().credentials(registered), onDoubt))
                : stores.table(name, registered.storageLocation(), auxiliaryLocations);
        return registered.isManaged()
                ? logs.open(files, () -> ask(() -> unity().commits(registered), onDoubt))
                : logs.open(files);
    }

    /** A table of which each use fails for that reason. */
    DeltaTable unlocated(TableName name, DeltafeedException reason) {
        return logs.open(stores.unlocated(name, reason));
    }

    private static <T> T ask(Supplier<T> question, Runnable onDoubt) {
        try {
            return question.get();
        } catch (DeltafeedException e) {
            if (e.code() == ErrorCode.TABLE_REPLACED || e.code() == ErrorCode.TABLE_NOT_FOUND) {
                onDoubt.run();
            }
            throw e;
        }
    }

    private TableCatalog catalogOf(CatalogName name) {
        return switch (name.kind()) {
            case UNITY -> unity();
            case GLUE -> clients.glue(settings.glue());
            case SHARE -> new ShareCatalog(shareOf(name.profileFile()));
        };
    }

    private UnityCatalog unity() {
        return unity.orElseThrow(() -> ErrorCode.INVALID_CONFIGURATION.error(
                "A name that starts with uc:// needs 'unityCatalog' in the configuration."));
    }
}
