package io.deltafeed.catalog;

import io.deltafeed.config.CatalogName;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Predicate;

/** Lists the location of one {@code discover}. One thread at a time. */
final class Discovery {
    private final String location;
    private final FolderDiscovery folders;

    Discovery(String location) {
        this.location = location;
        this.folders = new FolderDiscovery(location);
    }

    Listing list(Sources sources, Predicate<String> wanted, FolderDiscovery.Hints hints) {
        return CatalogName.parse(location)
                .map(schema -> sources.list(schema, wanted))
                .orElseGet(() -> folders.scan(sources.filesUnder(location), wanted, hints));
    }

    /** The name of each table, and of all that may be one: what is not wanted, is refused or cannot be looked into. */
    Set<String> allNames(Sources sources, Predicate<String> wanted) {
        Set<String> names = new HashSet<>();
        Predicate<String> notingTheRest = name -> {
            boolean isWanted = wanted.test(name);
            // Nothing else limits the names that are not wanted.
            if (!isWanted && names.size() < Listing.MAX_NAMES) {
                names.add(name);
            }
            return isWanted;
        };
        Listing listing = list(sources, notingTheRest, FolderDiscovery.Hints.NONE);
        listing.tables().forEach(table -> names.add(table.name()));
        names.addAll(listing.refused().keySet());
        names.addAll(listing.unknown().keySet());
        return names;
    }
}
