package io.deltafeed.storage.s3;

import io.deltafeed.core.ErrorCode;
import io.deltafeed.storage.DirectoryCredentials;
import io.deltafeed.storage.Location;
import io.deltafeed.storage.TableFiles;
import io.deltafeed.storage.UrlSigner;
import io.deltafeed.storage.VendedCredentials;
import io.deltafeed.storage.cloud.Bucket;
import io.deltafeed.storage.cloud.S3Connections;
import io.deltafeed.storage.cloud.S3Objects;
import io.deltafeed.storage.cloud.StoreClock;
import io.deltafeed.storage.cloud.V4Urls;
import io.deltafeed.storage.spi.UriPaths;
import io.deltafeed.storage.spi.UrlTerms;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.endpoints.S3EndpointProvider;
import software.amazon.awssdk.services.s3.model.S3Exception;

/** A bucket on Amazon S3, or on a server like it. */
public final class S3Bucket extends S3Objects {
    private final S3Access access;
    private final Region region;
    private final S3Credentials credentials;
    private final StoreClock clock;
    private final URI publicUrl;

    private S3Bucket(
            String name, S3Access access, Region region, S3Credentials credentials, S3Connections connections) {
        super(name, connections, new S3Signature(region, credentials, headers(access), connections.clock()));
        this.clock = connections.clock();
        this.access = access;
        this.region = region;
        this.credentials = credentials;
        // The client's, since an AWS profile may name an endpoint too.
        Optional<URI> endpoint = access.endpoints()
                .forClients()
                .or(() -> connections.client().serviceClientConfiguration().endpointOverride());
        this.publicUrl = urlOf(name, region, endpoint, access.pathStyle());
    }

    private S3Bucket(S3Bucket shared, S3Credentials credentials) {
        super(shared, new S3Signature(shared.region, credentials, headers(shared.access), shared.clock));
        this.clock = shared.clock;
        this.access = shared.access;
        this.region = shared.region;
        this.credentials = credentials;
        this.publicUrl = shared.publicUrl;
    }

    public static S3Bucket connect(Location bucket, S3Access access, Map<String, String> environment) {
        if (bucket.authority().endsWith("--x-s3")) {
            throw ErrorCode.INVALID_CONFIGURATION.error("The bucket " + bucket.authority()
                    + " is a directory bucket, whose listings have no order. Use a general purpose bucket.");
        }
        S3Credentials credentials = new S3Credentials(bucket, access.newProvider());
        try {
            Function<Region, S3Connections> connectIn = region -> open(access, region, credentials);
            Region region = access.region()
                    .map(Region::of)
                    .orElseGet(() -> S3Regions.ask(bucket, access, S3Regions.usual(access, environment), connectIn));
            return new S3Bucket(bucket.authority(), access, region, credentials, connectIn.apply(region));
        } catch (RuntimeException e) {
            credentials.closeProvider();
            throw e;
        }
    }

    private static S3Connections open(S3Access access, Region region, S3Credentials credentials) {
        return S3Connections.open(client -> client.region(region)
                .overrideConfiguration(client.overrideConfiguration().toBuilder()
                        .headers(headers(access))
                        .build())
                .endpointOverride(access.endpoints().own().orElse(null))
                .forcePathStyle(access.pathStyle())
                .credentialsProvider(credentials));
    }

    private static Map<String, List<String>> headers(S3Access access) {
        return access.requesterPays() ? Map.of("x-amz-request-payer", List.of("requester")) : Map.of();
    }

    /** The SDK's rules know each partition's host names, and which buckets cannot be part of one. */
    private static URI urlOf(String bucket, Region region, Optional<URI> endpoint, boolean pathStyle) {
        return S3EndpointProvider.defaultProvider()
                .resolveEndpoint(rules -> rules.bucket(bucket)
                        .region(region)
                        .endpoint(endpoint.map(URI::toString).orElse(null))
                        .useGlobalEndpoint(region.equals(Region.US_EAST_1))
                        .forcePathStyle(pathStyle))
                .join()
                .url();
    }

    @Override
    public Bucket as(VendedCredentials vended) {
        AwsCredentialsProvider keys = S3Access.provider(
                vended.grantAs(VendedCredentials.AwsKeys.class).keys(), vended.expiration());
        return new S3Bucket(this, credentials.replacedBy(keys));
    }

    @Override
    public UrlSigner signer(UrlTerms asked) {
        AwsCredentials current = credentials.forSigning(asked);
        UrlTerms terms = current.expirationTime().map(asked::endingBy).orElse(asked);
        if (current.accessKeyId() == null) { // Anonymous access, to a public bucket.
            String head = publicUrl.toString().replaceFirst("/?$", "/");
            return terms.signer(file -> head + UriPaths.encode(file.path()));
        }
        return V4Urls.aws(publicUrl, region.id(), current, access.requesterPays(), terms);
    }

    @Override
    public Optional<TableFiles.Watch> watch(Location folder, Runnable onChange) {
        boolean mayBeMinio =
                folder.scheme().equals(Location.S3) && access.otherThanAmazon().isPresent();
        return mayBeMinio ? listen(folder, onChange) : Optional.empty();
    }

    public DirectoryCredentials.Aws grantReading(Location folder, Duration lifetime, String holder) {
        return new S3Grants(access, region, credentials).grantReading(folder, lifetime, holder);
    }

    public boolean write(Location file, byte[] content, boolean replace) {
        return call(file, s3 -> {
            try {
                s3.putObject(
                        request -> request.bucket(file.authority())
                                .key(file.path())
                                .ifNoneMatch(replace ? null : "*"),
                        RequestBody.fromBytes(content));
                return true;
            } catch (S3Exception e) {
                if (e.statusCode() == 412) {
                    return false;
                }
                throw e;
            }
        });
    }

    @Override
    public void close() {
        super.close();
        credentials.closeProvider();
    }
}
