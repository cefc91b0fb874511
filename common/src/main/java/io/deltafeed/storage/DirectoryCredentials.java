package io.deltafeed.storage;

import io.deltafeed.core.Secret;
import java.time.Instant;

/**
 * Short-lived credentials that can read one of a table's locations, with its whole history, and nothing else.
 *
 * @param location as the configuration spells it
 */
public record DirectoryCredentials(String location, Aws aws) {
    public record Aws(String accessKeyId, Secret secretAccessKey, Secret sessionToken, Instant expiration) {}
}
