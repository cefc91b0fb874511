package io.deltafeed.config;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.storage.Location;
import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Optional;

/**
 * Where a table lies, however its location is spelled, and through whichever symbolic links. Names that differ only in
 * case are one place, as they are to an override.
 *
 * @param parent the folder or the catalog's schema that it is in
 * @param name in lower case
 */
public record Place(String parent, String name) {
    public Place {
        name = name.toLowerCase(Locale.ROOT);
    }

    /** The place of a location. A relative path starts at the directory. */
    public static Place of(String location, Path directory) {
        String whole = spelling(location, directory);
        int end = whole.lastIndexOf(CatalogName.isMeantBy(whole) ? '.' : '/');
        return new Place(whole.substring(0, Math.max(0, end)), whole.substring(end + 1));
    }

    /** The one spelling of a location, which the tables in it have as their {@link #parent}. */
    public static String spelling(String location, Path directory) {
        Optional<CatalogName> inCatalog = CatalogName.parse(location);
        if (inCatalog.isPresent()) {
            return inCatalog.get().toString().toLowerCase(Locale.ROOT);
        }
        try {
            Location parsed = Location.parse(location, directory);
            return (parsed.isLocal() ? withoutLinks(parsed) : parsed).toString().replaceFirst("/$", "");
        } catch (DeltafeedException unreadable) {
            // Nothing can be read there, and the table reports that itself.
            return location;
        }
    }

    private static Location withoutLinks(Location folder) {
        try {
            // Through a URI, which keeps the name's bytes whatever the process's locale is.
            URI uri = URI.create(new URI("file", "", "/" + folder.path(), null, null).toASCIIString());
            return Location.of(Path.of(uri).toRealPath());
        } catch (IOException | URISyntaxException | IllegalArgumentException absent) {
            String parent = folder.path().substring(0, Math.max(0, folder.path().lastIndexOf('/')));
            return folder.path().isEmpty()
                    ? folder
                    : withoutLinks(new Location(folder.scheme(), "", parent)).child(folder.name());
        }
    }
}
