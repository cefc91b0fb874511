package io.deltafeed.catalog;

import io.deltafeed.config.CatalogName;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Lists the location of one {@code discover}, and remembers which tables were there at first. One thread at a time. */
final class Discovery {
    private final String location;
    private final FolderDiscovery folders;
    private @Nullable Predicate<String> isNew;

    /** @param newNames of the tables that the first listing would have had, if they had existed */
    record Outcome(Listing listing, Set<String> newNames) {}

    Discovery(String location) {
        this.location = location;
        this.folders = new FolderDiscovery(location);
    }

    Outcome list(Sources sources, Predicate<String> wanted, Predicate<String> seemsGone) {
        Listing listing = CatalogName.parse(location)
                .map(schema -> sources.list(schema, wanted))
                .orElseGet(() -> folders.scan(sources.filesUnder(location), wanted, seemsGone));
        List<String> names = listing.tables().stream().map(TableEntry::name).toList();
        if (isNew == null) {
            Set<String> first = new HashSet<>(names);
            first.addAll(listing.refused().keySet());
            first.addAll(listing.unknown().keySet());
            isNew = wanted.and(name -> !first.contains(name));
        }
        return new Outcome(listing, names.stream().filter(isNew).collect(Collectors.toUnmodifiableSet()));
    }
}
