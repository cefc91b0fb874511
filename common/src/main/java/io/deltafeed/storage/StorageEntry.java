package io.deltafeed.storage;

import io.deltafeed.core.Secret;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.Optional;

/** How to reach the locations under a prefix. What it leaves out comes from {@code core-site.xml}, then the cloud's defaults. */
public sealed interface StorageEntry {
    StoragePrefix prefix();

    /**
     * Amazon S3, or a server like it.
     *
     * @param pathStyle by default true with an endpoint of its own, since few such servers have a name for each bucket
     * @param roleArn the role that is assumed to give out credentials for a table's folder
     * @param requesterPays whether the credentials' account agrees to pay for requests and downloads
     */
    record S3(
            StoragePrefix prefix,
            Endpoints endpoints,
            Optional<String> region,
            Optional<Boolean> pathStyle,
            Optional<AccessKeys> keys,
            Optional<String> roleArn,
            Optional<URI> stsEndpoint,
            Optional<Boolean> requesterPays)
            implements StorageEntry {}

    /** Endpoints are those of the account's blob service. */
    record Azure(StoragePrefix prefix, Endpoints endpoints, Optional<Secret> accountKey) implements StorageEntry {}

    /**
     * Google Cloud Storage.
     *
     * @param credentialsFile a service account's JSON key, or the configuration of a federated identity
     * @param keys an HMAC key, in place of that file
     * @param signingAccount the email address of the service account as which IAM signs URLs
     */
    record Gcs(
            StoragePrefix prefix,
            Endpoints endpoints,
            Optional<Path> credentialsFile,
            Optional<AccessKeys> keys,
            Optional<String> signingAccount)
            implements StorageEntry {}

    /**
     * Empty for the cloud's own.
     *
     * @param own where deltafeed reaches the store
     * @param forClients where signed URLs point, if clients reach it by another name
     */
    record Endpoints(Optional<URI> own, Optional<URI> forClients) {
        public static final Endpoints DEFAULT = new Endpoints(Optional.empty(), Optional.empty());

        public static Endpoints of(URI own) {
            return new Endpoints(Optional.of(own), Optional.empty());
        }

        /** Without a slash at its end. Empty unless it is an HTTP URL without credentials or a query. */
        public static Optional<URI> parse(String text) {
            try {
                URI url = new URI(text.replaceFirst("/+$", ""));
                boolean plain = text.matches("https?://[^@?#]+") && url.getHost() != null;
                return plain ? Optional.of(url) : Optional.empty();
            } catch (URISyntaxException e) {
                return Optional.empty();
            }
        }
    }

    record AccessKeys(String accessKey, Secret secretKey, Optional<Secret> sessionToken) {}
}
