package io.deltafeed.config;

import io.deltafeed.storage.StorageEntry;
import java.net.URI;
import java.time.Duration;
import java.util.Optional;

/**
 * AWS Glue's Data Catalog. What is left out comes from the environment, as for any AWS tool.
 *
 * @param catalogId the account whose catalog it is, if that is not the credentials' own
 * @param checkInterval how often the catalog is asked again what a table's name points at
 */
public record GlueConfig(
        Optional<String> region,
        Optional<URI> endpoint,
        Optional<String> catalogId,
        Optional<StorageEntry.AccessKeys> keys,
        Duration checkInterval) {
    /** Glue charges for each request. */
    public static final GlueConfig DEFAULTS = new GlueConfig(
            Optional.empty(), Optional.empty(), Optional.empty(), Optional.empty(), Duration.ofMinutes(1));
}
