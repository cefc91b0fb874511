package io.deltafeed.storage.s3;

import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Secret;
import io.deltafeed.storage.StorageEntry;
import io.deltafeed.storage.StorageEntry.AccessKeys;
import io.deltafeed.storage.StorageEntry.Endpoints;
import io.deltafeed.storage.cloud.CoreSite;
import io.deltafeed.storage.spi.StorageErrors;
import java.io.IOException;
import java.net.URI;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.s3a.S3AUtils;
import org.apache.hadoop.fs.s3a.auth.CredentialProviderListFactory;
import software.amazon.awssdk.auth.credentials.AnonymousCredentialsProvider;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;
import software.amazon.awssdk.auth.credentials.DefaultCredentialsProvider;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;

/**
 * How one bucket is reached. Each setting comes from its {@code storage} entry, else from {@code core-site.xml}, else
 * from the environment.
 *
 * @param region empty if the bucket has to be asked
 * @param newProvider makes a provider of credentials, which the caller closes
 */
public record S3Access(
        Endpoints endpoints,
        Optional<String> region,
        boolean pathStyle,
        Supplier<AwsCredentialsProvider> newProvider,
        Optional<String> roleArn,
        Optional<URI> stsEndpoint,
        boolean requesterPays) {
    private static final String PROVIDERS = "fs.s3a.aws.credentials.provider";

    public static S3Access of(
            String bucket, Optional<StorageEntry.S3> entry, CoreSite file, Map<String, String> environment) {
        CoreSite site = file.overriding("fs.s3a.", "fs.s3a.bucket." + bucket + ".");
        Endpoints given = entry.map(StorageEntry.S3::endpoints).orElse(Endpoints.DEFAULT);
        Optional<URI> ofSite = given.own().isPresent() ? Optional.empty() : endpointOf(site);
        Optional<URI> endpoint = given.own().or(() -> ofSite).or(() -> endpointOf(environment));
        // Hadoop's own default is a host name for each bucket.
        boolean pathStyle = entry.flatMap(StorageEntry.S3::pathStyle)
                .or(() -> site.flag("fs.s3a.path.style.access"))
                .orElse(endpoint.isPresent() && ofSite.isEmpty());
        return new S3Access(
                new Endpoints(endpoint, given.forClients()),
                entry.flatMap(StorageEntry.S3::region)
                        .or(() -> site.text("fs.s3a.endpoint.region"))
                        .or(() -> endpoint.flatMap(S3Access::regionOfR2)),
                pathStyle,
                () -> entry.flatMap(StorageEntry.S3::keys)
                        .map(S3Access::provider)
                        .or(() -> providerOf(bucket, site))
                        .orElseGet(() -> DefaultCredentialsProvider.builder().build()),
                entry.flatMap(StorageEntry.S3::roleArn).or(() -> site.text("fs.s3a.assumed.role.arn")),
                entry.flatMap(StorageEntry.S3::stsEndpoint),
                entry.flatMap(StorageEntry.S3::requesterPays)
                        .or(() -> site.flag("fs.s3a.requester.pays.enabled"))
                        .orElse(false));
    }

    /** Takes nothing from {@code core-site.xml} or the environment, whose settings are meant for S3 itself. */
    public static S3Access ofKeys(Endpoints endpoints, String region, AccessKeys keys) {
        return new S3Access(
                endpoints, Optional.of(region), true, () -> provider(keys), Optional.empty(), Optional.empty(), false);
    }

    /** S3 tells a bucket's region to anyone. */
    public S3Access withoutCredentials() {
        return new S3Access(
                endpoints,
                region,
                pathStyle,
                AnonymousCredentialsProvider::create,
                roleArn,
                stsEndpoint,
                requesterPays);
    }

    Optional<URI> otherThanAmazon() {
        return endpoints.own().filter(url -> !url.getHost().contains(".amazonaws.com"));
    }

    /** R2 refuses a request that is signed for a region of Amazon, such as the one that AWS_REGION names. */
    private static Optional<String> regionOfR2(URI endpoint) {
        return Optional.of("auto").filter(region -> endpoint.getHost().endsWith(".r2.cloudflarestorage.com"));
    }

    private static Optional<URI> endpointOf(CoreSite site) {
        String scheme = site.flag("fs.s3a.connection.ssl.enabled").orElse(true) ? "https://" : "http://";
        return site.text("fs.s3a.endpoint")
                // Hadoop's way to say "Amazon, in the bucket's region".
                .filter(text -> !text.matches("(https://)?s3\\.amazonaws\\.com/?"))
                .map(text -> url(text.contains("://") ? text : scheme + text, "fs.s3a.endpoint in core-site.xml"));
    }

    private static Optional<URI> endpointOf(Map<String, String> environment) {
        return Optional.ofNullable(environment.getOrDefault("AWS_ENDPOINT_URL_S3", environment.get("AWS_ENDPOINT_URL")))
                .filter(text -> !text.isBlank())
                .map(text -> url(text.strip(), "AWS_ENDPOINT_URL"));
    }

    private static URI url(String text, String setting) {
        return Endpoints.parse(text)
                .orElseThrow(() -> ErrorCode.INVALID_CONFIGURATION.error(
                        setting + " must be a URL such as https://s3.example.com:9000."));
    }

    private static Optional<AwsCredentialsProvider> providerOf(String bucket, CoreSite site) {
        if (site.text(PROVIDERS).isPresent()) {
            return Optional.of(hadoopProviders(bucket, site.configuration()));
        }
        return site.secret("fs.s3a.access.key")
                .flatMap(access -> site.secret("fs.s3a.secret.key")
                        .map(secret -> new AccessKeys(access.value(), secret, site.secret("fs.s3a.session.token"))))
                .map(S3Access::provider);
    }

    private static AwsCredentialsProvider hadoopProviders(String bucket, Configuration configuration) {
        try {
            return CredentialProviderListFactory.createAWSCredentialProviderList(
                    URI.create("s3a://" + bucket), S3AUtils.propagateBucketOptions(configuration, bucket));
        } catch (IOException | RuntimeException | LinkageError e) {
            throw ErrorCode.INVALID_CONFIGURATION.error(
                    PROVIDERS + " in core-site.xml cannot be used: " + StorageErrors.reason(e) + ".", e);
        }
    }

    public static AwsCredentialsProvider provider(AccessKeys keys) {
        return provider(keys, Optional.empty());
    }

    static AwsCredentialsProvider provider(AccessKeys keys, Optional<Instant> expiration) {
        String secret = keys.secretKey().value();
        Optional<String> token = keys.sessionToken().map(Secret::value);
        return StaticCredentialsProvider.create(
                token.isPresent()
                        ? AwsSessionCredentials.builder()
                                .accessKeyId(keys.accessKey())
                                .secretAccessKey(secret)
                                .sessionToken(token.get())
                                .expirationTime(expiration.orElse(null))
                                .build()
                        : AwsBasicCredentials.create(keys.accessKey(), secret));
    }
}
