package io.deltafeed.config;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.io.FilenameUtils;
import org.apache.commons.io.IOCase;

/**
 * Where a schema finds its tables.
 *
 * @param location a folder, or a {@link CatalogName} of a schema
 * @param include patterns of names, with {@code *} and {@code ?}, compared without case
 * @param overrides the entries of {@code tables} that have no location, each joined with the defaults
 * @param guards those of the whole file, in any share
 */
public record DiscoveryConfig(
        String location,
        List<String> include,
        List<String> exclude,
        Duration interval,
        TableTemplate defaults,
        List<TableTemplate> overrides,
        List<Guard> guards) {
    public DiscoveryConfig {
        include = List.copyOf(include);
        exclude = List.copyOf(exclude);
        overrides = List.copyOf(overrides);
        guards = List.copyOf(guards);
    }

    /** The location of a table directly in a folder or in a catalog's schema. */
    public static String locationIn(String location, String name) {
        if (CatalogName.isMeantBy(location)) {
            return location + "." + name;
        }
        // Of all locations, only a file: URI is percent-decoded.
        boolean isDecoded = location.regionMatches(true, 0, "file:", 0, 5);
        return location.replaceFirst("/$", "") + "/" + (isDecoded ? name.replace("%", "%25") : name);
    }

    public boolean wants(String name) {
        return matches(name, include) && !matches(name, exclude);
    }

    /** Whether any table that it finds may be published. */
    public boolean publishes() {
        return defaults.isPublished() || overrides.stream().anyMatch(TableTemplate::isPublished);
    }

    /** Whether any table that it finds may have a progress topic. */
    public boolean announcesProgress() {
        return Stream.concat(Stream.of(defaults), overrides.stream())
                .anyMatch(template -> template.sample()
                        .publish()
                        .flatMap(PublishConfig::rows)
                        .flatMap(RowsConfig::progressTopic)
                        .isPresent());
    }

    /** Whether it may find the table at that location. The file does not show which folder a catalog's name stands for. */
    boolean mayFind(String tableLocation, Path directory) {
        Place place = Place.of(tableLocation, directory);
        return wants(place.name())
                && (!CatalogName.kindOf(tableLocation).equals(CatalogName.kindOf(location))
                        || place.parent().equals(Place.spelling(location, directory)));
    }

    DiscoveryConfig with(List<Guard> all) {
        return new DiscoveryConfig(location, include, exclude, interval, defaults, overrides, all);
    }

    private static boolean matches(String name, List<String> patterns) {
        return patterns.stream().anyMatch(pattern -> FilenameUtils.wildcardMatch(name, pattern, IOCase.INSENSITIVE));
    }
}
