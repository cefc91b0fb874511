package io.deltafeed.storage;

import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Secret;
import java.time.Instant;
import java.util.Optional;

/**
 * Short-lived credentials that a catalog has given out for one table.
 *
 * @param expiration empty if the catalog does not say
 */
public record VendedCredentials(Grant grant, Optional<Instant> expiration) {

    /** What a cloud takes as proof. */
    public sealed interface Grant {}

    public record AwsKeys(StorageEntry.AccessKeys keys) implements Grant {}

    /** A shared access signature for the table's folder. */
    public record AzureSas(Secret token) implements Grant {}

    /** An OAuth token. */
    public record GoogleToken(Secret token) implements Grant {}

    /** The grant as the kind that a store takes. */
    public <T extends Grant> T grantAs(Class<T> kind) {
        if (!kind.isInstance(grant)) {
            throw ErrorCode.CATALOG_DENIED.error(
                    "The catalog gives credentials for another cloud than the table lies in.");
        }
        return kind.cast(grant);
    }
}
