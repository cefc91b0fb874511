package io.deltafeed.cli;

import io.deltafeed.config.Config;
import io.deltafeed.config.TableConfig;
import io.deltafeed.config.TableLookup;
import io.deltafeed.setup.Survey;
import io.deltafeed.storage.Location;
import io.deltafeed.storage.StorageSettings;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The table that an argument means: one of the configuration, or the one at a location. */
record NamedTable(TableConfig config, StorageSettings storage) {
    /** A configured name wins over a folder of that name, or its policy would be passed over by accident. */
    static NamedTable find(String nameOrLocation, ConfigOption option) {
        // No table's name has a slash.
        boolean mayBeName = !nameOrLocation.contains("/");
        if (!option.isGiven() && !(mayBeName && Files.exists(option.file()))) {
            return at(nameOrLocation, StorageSettings.defaults());
        }
        Config config = option.load();
        if (!mayBeName
                || (TableLookup.matching(config.tables(), nameOrLocation).isEmpty()
                        && new File(nameOrLocation).isDirectory())) {
            return at(nameOrLocation, config.storageSettings());
        }
        return new NamedTable(
                TableLookup.only(config.tables(), nameOrLocation, "configured"), config.storageSettings());
    }

    /** It has the name that {@code init} would give it. */
    private static NamedTable at(String location, StorageSettings storage) {
        String root = Survey.withoutLogFolder(location);
        Location parsed = Location.parse(root, Path.of(""));
        TableConfig config = new TableConfig(
                Survey.nameOf(parsed),
                Optional.empty(),
                parsed.isLocal() ? "/" + parsed.path() : root,
                List.of(),
                true,
                0,
                Set.of(),
                Optional.empty());
        return new NamedTable(config, storage);
    }
}
