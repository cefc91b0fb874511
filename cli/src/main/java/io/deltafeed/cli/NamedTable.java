package io.deltafeed.cli;

import io.deltafeed.catalog.Inventory;
import io.deltafeed.catalog.Lake;
import io.deltafeed.catalog.Sources;
import io.deltafeed.catalog.TableEntry;
import io.deltafeed.config.CatalogName;
import io.deltafeed.config.Catalogs;
import io.deltafeed.config.Config;
import io.deltafeed.config.TableConfig;
import io.deltafeed.config.TableLookup;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.TableName;
import io.deltafeed.log.DeltaTable;
import io.deltafeed.policy.PolicyConfig;
import io.deltafeed.setup.Survey;
import io.deltafeed.storage.Location;
import io.deltafeed.storage.StorageSettings;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * The table that an argument means: one of the configuration, or the one at a location.
 *
 * @param namedBy the configuration that the table is of; empty for a location
 * @param checkInterval present for a name that a catalog looks up
 */
record NamedTable(
        TableConfig config,
        DeltaTable deltaLog,
        Optional<Config> namedBy,
        Optional<Duration> checkInterval,
        Sources sources) {

    /** A configured name wins over a folder of that name, or its policy would be passed over by accident. */
    static NamedTable open(String nameOrLocation, ConfigOption option, CatalogOption catalog, Lake lake) {
        // No table's name has a slash.
        boolean mayBeName = !nameOrLocation.contains("/");
        boolean needsFile = mayBeName
                || (CatalogName.isMeantBy(nameOrLocation) && catalog.given().isEmpty());
        if (!option.isGiven() && !(needsFile && Files.exists(option.file()))) {
            return at(nameOrLocation, Catalogs.DEFAULTS, catalog, StorageSettings.defaults(), lake);
        }
        Config config = option.load();
        if (mayBeName) {
            Inventory inventory = lake.read(config, nameOrLocation);
            List<TableConfig> tables = inventory.config().tables();
            boolean isUnknown = TableLookup.matching(tables, nameOrLocation).isEmpty();
            boolean isLocation = CatalogName.isMeantBy(nameOrLocation)
                    || (new File(nameOrLocation).isDirectory()
                            && inventory.whyMissing().isEmpty());
            if (!isUnknown || !isLocation) {
                TableConfig table = inventory.only(tables, nameOrLocation, "configured");
                return new NamedTable(
                        table,
                        inventory.logOf(table),
                        Optional.of(config),
                        config.catalogs().checkIntervalOf(table.location()),
                        inventory.sources());
            }
        }
        return at(nameOrLocation, config.catalogs(), catalog, config.storageSettings(), lake);
    }

    /** It has the name that {@code init} would give it. */
    private static NamedTable at(
            String location, Catalogs configured, CatalogOption option, StorageSettings storage, Lake lake) {
        Catalogs catalogs = configured.withUnity(option.forLocation(location, configured.unity()));
        Sources sources = lake.sources(storage, catalogs);
        TableEntry entry = CatalogName.isMeantBy(location)
                ? sources.find(CatalogName.ofTable(location).startingAt(Path.of("")))
                : inStorage(location);
        TableName name = Survey.nameOf(entry);
        TableConfig config = new TableConfig(
                name,
                Optional.empty(),
                entry.location(),
                List.of(),
                true,
                0,
                Set.of(),
                Optional.empty(),
                true,
                entry.primaryKey(),
                PolicyConfig.NONE);
        return new NamedTable(
                config,
                sources.open(name, entry, List.of()),
                Optional.empty(),
                catalogs.checkIntervalOf(location),
                sources);
    }

    private static TableEntry inStorage(String location) {
        String root = Survey.withoutLogFolder(location);
        if (new File(root).isFile()) {
            throw ErrorCode.INVALID_REQUEST.error(
                    root
                            + " is a file, and a table is a folder. If it is a share's profile, add #share.schema.table to it.");
        }
        Location parsed = Location.parse(root, Path.of(""));
        return TableEntry.at(parsed.name(), parsed.isLocal() ? "/" + parsed.path() : root);
    }
}
