package io.deltafeed.setup;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.TableName;
import io.deltafeed.log.DeltaTables;
import io.deltafeed.storage.Location;
import io.deltafeed.storage.StorageSettings;
import io.deltafeed.storage.Stores;
import io.deltafeed.storage.TableFiles;
import java.net.URI;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The Delta tables at or under a location.
 *
 * @param unreadable the cause, by the location of each table or folder that had to be left out
 */
public record Survey(List<FoundTable> tables, Map<String, String> unreadable) {
    private static final TableName SEARCHED = new TableName(TableNames.SHARE, "init", "search");

    public static Survey of(String location, StorageSettings settings) {
        List<FoundTable> tables = new ArrayList<>();
        Map<String, String> unreadable = new LinkedHashMap<>();
        try (Stores stores = new Stores(settings);
                DeltaTables reader = new DeltaTables()) {
            TableFiles files = stores.table(SEARCHED, withoutLogFolder(location), List.of());
            TableNames names = new TableNames();
            for (List<String> path :
                    TableSearch.under(files, (folder, e) -> unreadable.put(spell(files, folder), e.getMessage()))) {
                TableName name = path.isEmpty()
                        ? nameOf(files.root())
                        : names.next(path.subList(0, path.size() - 1), path.get(path.size() - 1));
                String place = spell(files, path);
                try {
                    tables.add(FoundTable.read(name, place, reader.open(stores.table(name, place, List.of()))));
                } catch (DeltafeedException e) {
                    if (e.isPassing()) {
                        throw e;
                    }
                    unreadable.put(place, e.getMessage());
                }
            }
            if (tables.isEmpty() && unreadable.isEmpty()) {
                throw ErrorCode.TABLE_NOT_FOUND.error("There is no Delta table at or under " + spell(files, List.of())
                        + ". A table is a folder with a _delta_log in it. To try one: deltafeed sample lake/orders");
            }
        }
        return new Survey(tables, unreadable);
    }

    /** People often name a table by its log. */
    public static String withoutLogFolder(String location) {
        return location.replaceFirst("/_delta_log/*$", "");
    }

    /** The name of a table that is surveyed alone. */
    public static TableName nameOf(Location table) {
        return new TableNames().next(List.of(), table.name());
    }

    /** As the configuration takes it: an absolute path, or a URI that starts as the user's did. */
    private static String spell(TableFiles files, List<String> path) {
        Location folder = files.root();
        URI root = URI.create(files.uri(folder));
        for (String name : path) {
            folder = folder.child(name);
        }
        return (folder.isLocal() ? "" : root.getScheme() + "://" + root.getRawAuthority()) + "/" + folder.path();
    }
}
