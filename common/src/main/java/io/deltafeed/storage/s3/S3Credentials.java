package io.deltafeed.storage.s3;

import io.deltafeed.storage.Location;
import io.deltafeed.storage.cloud.EarlyRenewal;
import io.deltafeed.storage.spi.StorageErrors;
import io.deltafeed.storage.spi.UrlTerms;
import java.time.Instant;
import java.util.function.Supplier;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.utils.IoUtils;

/**
 * One bucket's credentials, for requests and for URLs. It is not {@link AutoCloseable}, because each SDK client would
 * close it, and several share it.
 */
final class S3Credentials implements AwsCredentialsProvider {
    private final Location bucket;
    private final Supplier<AwsCredentialsProvider> newProvider;
    private final AwsCredentialsProvider provider;
    private final EarlyRenewal<AwsCredentials> renewal =
            new EarlyRenewal<>(session -> session.expirationTime().orElse(Instant.MIN));
    private volatile boolean foundOnce;

    S3Credentials(Location bucket, Supplier<AwsCredentialsProvider> newProvider) {
        this.bucket = bucket;
        this.newProvider = newProvider;
        this.provider = newProvider.get();
    }

    S3Credentials replacedBy(AwsCredentialsProvider other) {
        return new S3Credentials(bucket, () -> other);
    }

    /** Tells credentials that were never there, which the operator must give, from ones that could not be renewed. */
    @Override
    public AwsCredentials resolveCredentials() {
        try {
            AwsCredentials found = provider.resolveCredentials();
            foundOnce = true;
            return found;
        } catch (RuntimeException e) {
            throw foundOnce
                    ? StorageErrors.unavailable(bucket, "its credentials could not be renewed", e)
                    : StorageErrors.noCredentials(
                            bucket,
                            "accessKey and secretKey in a `storage` entry, AWS_ACCESS_KEY_ID and"
                                    + " AWS_SECRET_ACCESS_KEY, an AWS profile or a role",
                            e);
        }
    }

    AwsCredentials forSigning(UrlTerms terms) {
        AwsCredentials current = resolveCredentials();
        return current.expirationTime().isEmpty()
                ? current
                : renewal.covering(terms.minimum(), current, () -> newSession(current));
    }

    /** A provider keeps a session until its last minutes and cannot be told otherwise, but a new provider has none. */
    private AwsCredentials newSession(AwsCredentials current) {
        AwsCredentialsProvider fresh = null;
        try {
            fresh = newProvider.get();
            AwsCredentials session = fresh.resolveCredentials();
            // A chain whose usual step fails goes on to another identity, such as the machine's, with other rights.
            if (!session.providerName().equals(current.providerName())) {
                throw new IllegalStateException("The credentials came from another step of the chain.");
            }
            return session;
        } catch (RuntimeException e) {
            throw StorageErrors.unavailable(bucket, "its credentials could not be renewed", e);
        } finally {
            IoUtils.closeIfCloseable(fresh, null);
        }
    }

    void closeProvider() {
        IoUtils.closeIfCloseable(provider, null);
    }
}
