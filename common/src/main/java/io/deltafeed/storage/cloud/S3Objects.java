package io.deltafeed.storage.cloud;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.storage.Location;
import io.deltafeed.storage.StoredFile;
import io.deltafeed.storage.spi.StorageErrors;
import io.deltafeed.storage.spi.UriPaths;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.awscore.AwsRequestOverrideConfiguration;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.awscore.retry.AwsRetryStrategy;
import software.amazon.awssdk.core.ResponseInputStream;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.checksums.ResponseChecksumValidation;
import software.amazon.awssdk.core.client.config.ClientOverrideConfiguration;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.http.apache.ApacheHttpClient;
import software.amazon.awssdk.retries.api.RetryStrategy;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.S3ClientBuilder;
import software.amazon.awssdk.services.s3.model.EncodingType;
import software.amazon.awssdk.services.s3.model.GetObjectResponse;
import software.amazon.awssdk.services.s3.model.HeadObjectResponse;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Response;

/** A bucket that speaks S3's protocol, as Google's do too. */
public abstract class S3Objects implements Bucket {
    // Opened only as they are needed. Each read-ahead and each paused stream holds one.
    private static final int MAX_CONNECTIONS = 1024;

    private final S3Client client;
    private final @Nullable AwsRequestOverrideConfiguration login;

    protected S3Objects(S3Client client) {
        this.client = client;
        this.login = null;
    }

    /** On the client of another, with a login of its own for each request that reads. */
    protected S3Objects(S3Objects shared, Consumer<AwsRequestOverrideConfiguration.Builder> login) {
        AwsRequestOverrideConfiguration.Builder request = AwsRequestOverrideConfiguration.builder();
        login.accept(request);
        this.client = shared.client;
        this.login = request.build();
    }

    /** A builder with the shared settings, to which {@code requests} adds what every request must carry. */
    protected static S3ClientBuilder clientBuilder(Consumer<ClientOverrideConfiguration.Builder> requests) {
        return S3Client.builder()
                .httpClientBuilder(http())
                .overrideConfiguration(client -> requests.accept(client.retryStrategy(retries())))
                // Many servers besides Amazon's refuse the checksum headers.
                .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
                .responseChecksumValidation(ResponseChecksumValidation.WHEN_REQUIRED)
                .serviceConfiguration(s3 -> s3.chunkedEncodingEnabled(false));
    }

    public static ApacheHttpClient.Builder http() {
        return ApacheHttpClient.builder()
                .maxConnections(MAX_CONNECTIONS)
                .connectionTimeout(Timeouts.CONNECT)
                .socketTimeout(Timeouts.READ)
                .connectionAcquisitionTimeout(Timeouts.READ)
                .tcpKeepAlive(true);
    }

    public static RetryStrategy retries() {
        return AwsRetryStrategy.standardRetryStrategy().toBuilder()
                .maxAttempts(Timeouts.ATTEMPTS)
                .build();
    }

    @Override
    public final Page list(Location folder, String namePrefix, String afterName, @Nullable String pageToken) {
        ListObjectsV2Response page = call(
                folder,
                s3 -> s3.listObjectsV2(request -> request.bucket(folder.authority())
                        .prefix(UriPaths.prefixOf(folder.path()) + namePrefix)
                        .delimiter("/")
                        .startAfter(
                                afterName.isEmpty() || pageToken != null
                                        ? null
                                        : UriPaths.prefixOf(folder.path()) + afterName)
                        .continuationToken(pageToken)
                        .encodingType(EncodingType.URL)
                        .overrideConfiguration(login)));
        return new Page(
                page.contents().stream()
                        .map(item -> new Item(
                                item.key(), item.size(), item.lastModified().toEpochMilli(), Bucket.tagOf(item.eTag())))
                        .toList(),
                page.commonPrefixes().stream().map(prefix -> prefix.prefix()).toList(),
                page.nextContinuationToken());
    }

    @Override
    public final Optional<StoredFile> stat(Location file) {
        try {
            HeadObjectResponse head = client.headObject(
                    request -> request.bucket(file.authority()).key(file.path()).overrideConfiguration(login));
            return Optional.of(new StoredFile(
                    file, head.contentLength(), head.lastModified().toEpochMilli(), Bucket.tagOf(head.eTag())));
        } catch (SdkException e) {
            if (statusOf(e) == 404) {
                return Optional.empty();
            }
            throw failure(file, e);
        }
    }

    @Override
    public final @Nullable Body read(Location file, long start, long end) {
        try {
            ResponseInputStream<GetObjectResponse> stream = client.getObject(request -> request.bucket(file.authority())
                    .key(file.path())
                    .range(Bucket.rangeHeader(start, end))
                    .overrideConfiguration(login));
            GetObjectResponse response = stream.response();
            if (response.contentLength() == null || (start > 0 && response.contentRange() == null)) {
                stream.abort();
                throw StorageErrors.transformed(file);
            }
            return new Body(stream, response.contentLength(), Bucket.tagOf(response.eTag()), stream::abort);
        } catch (SdkException e) {
            if (statusOf(e) == 416) {
                return null;
            }
            throw failure(file, e);
        }
    }

    protected final <T> T call(Location location, Function<S3Client, T> request) {
        try {
            return request.apply(client);
        } catch (SdkException e) {
            throw failure(location, e);
        }
    }

    private static int statusOf(SdkException failure) {
        return failure instanceof AwsServiceException answer ? answer.statusCode() : 0;
    }

    public static DeltafeedException failure(Location location, SdkException cause) {
        if (!(cause instanceof AwsServiceException answer)) {
            return StorageErrors.unreachable(location, cause);
        }
        String code = answer.awsErrorDetails() == null
                ? ""
                : Objects.requireNonNullElse(answer.awsErrorDetails().errorCode(), "");
        return switch (code) {
            case "NoSuchBucket" -> StorageErrors.noBucket(location);
            case "PermanentRedirect", "AuthorizationHeaderMalformed", "IllegalLocationConstraintException" ->
                ErrorCode.STORAGE_DENIED.error("The bucket of " + UriPaths.quote(location) + " is in another region ("
                        + code + "). Correct the region of its `storage` entry, or leave it out.");
            // These come with status 400, and pass.
            case "RequestTimeout", "Throttling" -> StorageErrors.answered(location, 429, code);
            default -> StorageErrors.answered(location, answer.statusCode(), code);
        };
    }

    @Override
    public void close() {
        client.close();
    }
}
