package io.deltafeed.storage;

import io.deltafeed.core.Secret;
import java.net.URI;
import java.util.Optional;

public final class S3Entries {

    private S3Entries() {}

    /** A server that speaks S3, such as MinIO. */
    public static StorageEntry.S3 at(String prefix, URI endpoint, String accessKey, Secret secretKey) {
        return new StorageEntry.S3(
                StoragePrefix.parse(prefix),
                StorageEntry.Endpoints.of(endpoint),
                Optional.of("us-east-1"),
                Optional.empty(),
                Optional.of(new StorageEntry.AccessKeys(accessKey, secretKey, Optional.empty())),
                Optional.empty(),
                Optional.empty(),
                Optional.empty());
    }
}
