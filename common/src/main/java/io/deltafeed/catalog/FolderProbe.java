package io.deltafeed.catalog;

import io.deltafeed.storage.Location;
import io.deltafeed.storage.TableFiles;

/** Tells a table's folder from any other, for discovery and for {@code init} alike. */
public final class FolderProbe {
    public static final String LOG_FOLDER = "_delta_log";

    private FolderProbe() {}

    /** It makes one call to storage. The name of every commit and log checkpoint starts with 0. */
    public static boolean isTable(TableFiles files, Location folder) {
        return files.hasFile(folder.child(LOG_FOLDER), "0");
    }

    /** Whether a folder of that name is worth a look. */
    public static boolean mayHoldTables(String name) {
        return !name.startsWith(".") && !name.equals(LOG_FOLDER);
    }
}
