package io.deltafeed.setup;

import io.deltafeed.catalog.Lake;
import io.deltafeed.catalog.Listing;
import io.deltafeed.catalog.Sources;
import io.deltafeed.catalog.TableEntry;
import io.deltafeed.config.CatalogName;
import io.deltafeed.config.Catalogs;
import io.deltafeed.config.UnityCatalogConfig;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.TableName;
import io.deltafeed.runtime.HeapPlan;
import io.deltafeed.sharing.ShareListings;
import io.deltafeed.storage.Location;
import io.deltafeed.storage.StorageSettings;
import io.deltafeed.storage.TableFiles;
import java.io.File;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The Delta tables at or under a location, at a name in a catalog, or in the shares of a profile file.
 *
 * @param root what was surveyed, as the configuration would name it
 * @param unreadable the cause, by the location of each table or folder that had to be left out
 */
public record Survey(String root, boolean isOfShare, List<FoundTable> tables, Map<String, String> unreadable) {

    private static final Pattern PROFILE = Pattern.compile("(?s)(?<file>.+?)(?:#(?<share>[^#./]+))?");

    public static Survey of(String location, Optional<UnityCatalogConfig> catalog) {
        try (Lake lake = new Lake(HeapPlan.forReading())) {
            Surveyor surveyor =
                    new Surveyor(lake.sources(StorageSettings.defaults(), Catalogs.DEFAULTS.withUnity(catalog)));
            Matcher profile = PROFILE.matcher(location);
            boolean isProfile = profile.matches()
                    && CatalogName.parse(location).isEmpty()
                    && !new File(location).isDirectory()
                    && (profile.group("file").endsWith(".share") || new File(profile.group("file")).isFile());
            String root = isProfile
                    ? surveyor.inProfile(profile.group("file"), Optional.ofNullable(profile.group("share")))
                    : CatalogName.isMeantBy(location) ? surveyor.inCatalog(location) : surveyor.inStorage(location);
            return new Survey(
                    root,
                    isProfile || CatalogName.isOf(CatalogName.Kind.SHARE, root),
                    surveyor.tables,
                    surveyor.unreadable);
        }
    }

    /** People often name a table by its log. */
    public static String withoutLogFolder(String location) {
        return location.replaceFirst("/_delta_log/*$", "");
    }

    /** The name of a table that is surveyed alone. */
    public static TableName nameOf(TableEntry table) {
        return new TableNames()
                .next(
                        CatalogName.parse(table.location()).map(CatalogName::schema).stream()
                                .toList(),
                        table.name());
    }

    private static final class Surveyor {
        private final Sources sources;
        private final TableNames names = new TableNames();
        private final List<FoundTable> tables = new ArrayList<>();
        private final Map<String, String> unreadable = new LinkedHashMap<>();

        Surveyor(Sources sources) {
            this.sources = sources;
        }

        String inCatalog(String location) {
            CatalogName.Kind kind = CatalogName.kindOf(location).orElseThrow();
            CatalogName name = CatalogName.parse(location)
                    .orElseThrow(() -> ErrorCode.INVALID_REQUEST.error(
                            "Name a schema as " + kind.schemaForm() + ", or a table as " + kind.tableForm() + "."))
                    .startingAt(Path.of(""));
            if (name.table().isPresent()) {
                read(List.of(name.schema()), sources.find(name));
            } else {
                readSchema(name, List.of(name.schema()));
            }
            return name.toString();
        }

        /** Where there are several shares, a schema's name here begins with that of its share. */
        String inProfile(String typedFile, Optional<String> onlyShare) {
            String file = CatalogName.inShare(typedFile, "any", "any")
                    .startingAt(Path.of(""))
                    .profileFile();
            ShareListings listings = sources.shareOf(file).listings();
            List<String> shares = onlyShare.map(List::of).orElseGet(listings::shares);
            for (String share : shares) {
                for (String schema : listings.schemas(share)) {
                    CatalogName name = CatalogName.inShare(file, share, schema);
                    // A # in the share's name would make a part of that name the path of another profile file.
                    if (name.canBeWritten() && name.share().equals(share)) {
                        readSchema(name, shares.size() == 1 ? List.of(schema) : List.of(share, schema));
                    } else {
                        unreadable.put(name.toString(), CatalogName.UNWRITABLE);
                    }
                }
            }
            return file;
        }

        private void readSchema(CatalogName schema, List<String> parents) {
            Listing listing = sources.list(schema, any -> true);
            listing.refused()
                    .forEach((table, reason) ->
                            unreadable.put(schema.child(table).toString(), reason));
            listing.tables().forEach(table -> read(parents, table));
        }

        String inStorage(String location) {
            TableFiles files = sources.filesUnder(withoutLogFolder(location));
            for (List<String> path :
                    TableSearch.under(files, (folder, e) -> unreadable.put(spell(files, folder), e.getMessage()))) {
                String folder = path.isEmpty() ? files.root().name() : path.get(path.size() - 1);
                read(path.subList(0, Math.max(0, path.size() - 1)), TableEntry.at(folder, spell(files, path)));
            }
            return spell(files, List.of());
        }

        private void read(List<String> parents, TableEntry entry) {
            TableName name = names.next(parents, entry.name());
            try {
                tables.add(FoundTable.read(name, entry, sources.open(name, entry, List.of())));
            } catch (DeltafeedException e) {
                if (!isOfThisTableAlone(e, entry)) {
                    e.throwIfTransient();
                }
                unreadable.put(entry.location(), e.getMessage());
            }
        }

        /** Some servers answer with 500 for a table that they cannot read. A share that is really away fails the listing too. */
        private boolean isOfThisTableAlone(DeltafeedException failure, TableEntry entry) {
            if (failure.code() != ErrorCode.SHARE_UNAVAILABLE) {
                return false;
            }
            CatalogName name = CatalogName.ofTable(entry.location());
            return !sources.shareOf(name.profileFile())
                    .listings()
                    .schemas(name.share())
                    .isEmpty();
        }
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
