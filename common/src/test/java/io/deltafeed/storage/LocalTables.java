package io.deltafeed.storage;

import io.deltafeed.core.TableName;
import java.nio.file.Path;
import java.util.List;

/** Tables in local folders, with the default settings. There is nothing to close. */
public final class LocalTables {
    private static final Stores STORES = new Stores(StorageSettings.defaults());

    private LocalTables() {}

    public static TableFiles at(Path folder) {
        return STORES.table(
                new TableName("local", "default", Location.of(folder).name()),
                folder.toUri().toString(),
                List.of());
    }
}
