package io.deltafeed.catalog;

import io.deltafeed.config.CatalogName;
import io.deltafeed.config.Config;
import io.deltafeed.config.DiscoveryConfig;
import io.deltafeed.config.Guard;
import io.deltafeed.config.Place;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.TableName;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;

/** A configuration's entries that have a policy of their own, by where their tables lie. Immutable. */
final class Guards {
    private final Path directory;
    private final Map<TableName, Guard> byEntry = new HashMap<>();
    private final Map<Place, Guard> byPlace = new HashMap<>();
    private final Map<String, Map<Guard, String>> namesByParent = new HashMap<>();
    private final Map<Guard, LocatedTable.Unknown> unresolved = new LinkedHashMap<>();

    /** @param catalog gives what is known of a name in the catalog, if that is being asked for */
    Guards(Config config, Function<String, Optional<Lookout.Sight<TableEntry>>> catalog) {
        this.directory = config.directory();
        for (Guard guard : allOf(config)) {
            Place place = Place.of(guard.location(), directory);
            byEntry.put(guard.entry(), guard);
            byPlace.putIfAbsent(place, guard);
            namesByParent
                    .computeIfAbsent(place.parent(), first -> new LinkedHashMap<>())
                    .put(guard, place.name());
            catalog.apply(guard.location()).ifPresent(sight -> addFolder(guard, sight));
        }
    }

    /** The names that the catalog must resolve, since a discovery could find their tables under other names. */
    static Stream<String> catalogNamesOf(Config config) {
        return allOf(config).stream()
                .map(Guard::location)
                .filter(name ->
                        config.discoveries().stream().anyMatch(discover -> mayHaveAliasAt(name, discover.location())));
    }

    /** Unity Catalog gives a folder one name, while Glue gives it any number. */
    private static boolean mayHaveAliasAt(String name, String location) {
        return CatalogName.needsLookUp(name)
                && !CatalogName.isOf(CatalogName.Kind.SHARE, location)
                && !(CatalogName.isOf(CatalogName.Kind.UNITY, name)
                        && CatalogName.isOf(CatalogName.Kind.UNITY, location));
    }

    /** The guard that the entry of that name is. */
    Optional<Guard> of(TableName entry) {
        return Optional.ofNullable(byEntry.get(entry));
    }

    /** A guard whose table this is. */
    Optional<Guard> naming(TableEntry table) {
        return byPlace.isEmpty()
                ? Optional.empty()
                : Stream.of(table.location(), table.storageLocation())
                        .distinct()
                        .flatMap(location -> Stream.ofNullable(byPlace.get(Place.of(location, directory))))
                        .findFirst();
    }

    /** Present while the catalog has not said where a guard's table lies, so that any folder may be that table. */
    Optional<LocatedTable.Unknown> doubtAbout(TableEntry table) {
        return unresolved.entrySet().stream()
                .filter(doubt -> mayHaveAliasAt(doubt.getKey().location(), table.location()))
                .map(Map.Entry::getValue)
                .findFirst();
    }

    /** The guards whose tables should be in a discovery's location, by their names there, whatever its patterns say. */
    Map<String, List<Guard>> expectedBy(DiscoveryConfig discover) {
        Map<Guard, String> names = new LinkedHashMap<>(
                namesByParent.getOrDefault(Place.spelling(discover.location(), directory), Map.of()));
        names.values().removeIf(name -> !FolderProbe.mayHoldTables(name));
        // An override that names a symbolic link has its place elsewhere, and is never found.
        discover.overrides()
                .forEach(override -> of(override.fullName()).ifPresent(guard -> names.put(guard, override.name())));
        Map<String, List<Guard>> expected = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        names.forEach((guard, name) ->
                expected.computeIfAbsent(name, first -> new ArrayList<>()).add(guard));
        return expected;
    }

    /** Those of the {@linkplain #expectedBy expected} guards whose names the listing lacks. */
    List<Guard> unmatchedIn(DiscoveryConfig discover, Listing listing) {
        Map<String, List<Guard>> missing = expectedBy(discover);
        listing.tables().forEach(table -> missing.remove(table.name()));
        listing.refused().keySet().forEach(missing::remove);
        listing.unknown().keySet().forEach(missing::remove);
        return missing.values().stream().flatMap(List::stream).toList();
    }

    private void addFolder(Guard guard, Lookout.Sight<TableEntry> sight) {
        DeltafeedException failure = sight.failure();
        String doubt = "It may be the table of " + guard.entry() + ", which has a policy. ";
        if (sight.answer() != null) {
            byPlace.putIfAbsent(Place.of(sight.answer().storageLocation(), directory), guard);
        } else if (failure == null) {
            unresolved.put(
                    guard,
                    new LocatedTable.Unknown(
                            ErrorCode.CATALOG_UNAVAILABLE, doubt + "The catalog has not answered yet."));
        } else if (failure.code() != ErrorCode.TABLE_NOT_FOUND) {
            unresolved.put(guard, new LocatedTable.Unknown(failure.code(), doubt + failure.getMessage()));
        }
    }

    /** Each discovery has them all. Without a discovery they do not matter. */
    private static List<Guard> allOf(Config config) {
        return config.discoveries().stream()
                .findFirst()
                .map(DiscoveryConfig::guards)
                .orElse(List.of());
    }
}
