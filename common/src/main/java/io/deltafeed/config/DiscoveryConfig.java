package io.deltafeed.config;

import java.time.Duration;
import java.util.List;
import org.apache.commons.io.FilenameUtils;
import org.apache.commons.io.IOCase;

/**
 * Where a schema finds its tables.
 *
 * @param location a folder, or a {@link CatalogName} of a schema
 * @param include patterns of names, with {@code *} and {@code ?}, compared without case
 * @param overrides the entries of {@code tables} that have no location, each joined with the defaults
 */
public record DiscoveryConfig(
        String location,
        List<String> include,
        List<String> exclude,
        Duration interval,
        TableTemplate defaults,
        List<TableTemplate> overrides) {
    public DiscoveryConfig {
        include = List.copyOf(include);
        exclude = List.copyOf(exclude);
        overrides = List.copyOf(overrides);
    }

    public boolean wants(String name) {
        return matches(name, include) && !matches(name, exclude);
    }

    /** Whether any table that it finds may be published. */
    public boolean publishes() {
        return defaults.isPublished() || overrides.stream().anyMatch(TableTemplate::isPublished);
    }

    private static boolean matches(String name, List<String> patterns) {
        return patterns.stream().anyMatch(pattern -> FilenameUtils.wildcardMatch(name, pattern, IOCase.INSENSITIVE));
    }
}
