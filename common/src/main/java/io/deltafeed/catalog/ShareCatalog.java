package io.deltafeed.catalog;

import io.deltafeed.config.CatalogName;
import io.deltafeed.sharing.SharingServer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** The names in someone else's share. */
record ShareCatalog(SharingServer server) implements TableCatalog {
    @Override
    public Listing list(CatalogName schema, Predicate<String> wanted) {
        List<TableEntry> tables = new ArrayList<>();
        Map<String, String> refused = new HashMap<>();
        for (String name : server.listings().tables(schema.share(), schema.schema())) {
            if (wanted.test(name) && schema.child(name).canBeWritten()) {
                tables.add(find(schema.child(name)));
            } else if (wanted.test(name)) {
                refused.put(name, CatalogName.UNWRITABLE);
            }
        }
        return new Listing(tables, refused, Map.of());
    }

    /** It asks nothing, since each read of the table asks the share by that name. */
    @Override
    public TableEntry find(CatalogName table) {
        return TableEntry.at(table.table().orElseThrow(), table.toString());
    }
}
