package io.deltafeed.storage.cloud;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.storage.Location;
import io.deltafeed.storage.StoredFile;
import io.deltafeed.storage.spi.StorageErrors;
import io.deltafeed.storage.spi.UriPaths;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.awscore.AwsRequestOverrideConfiguration;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.http.SdkHttpRequest;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.EncodingType;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Response;

/** A bucket that speaks S3's protocol, as Google's do too. */
public abstract class S3Objects implements Bucket {
    private final S3Connections connections;
    private final ObjectRequests objects;
    private final @Nullable AwsRequestOverrideConfiguration login;

    /** @param authorize does for a request about one object what the client's settings do for the others */
    protected S3Objects(String bucket, S3Connections connections, UnaryOperator<SdkHttpRequest> authorize) {
        this.connections = connections;
        this.objects =
                new ObjectRequests(connections.http(), connections.clock(), connections.urlOf(bucket), authorize);
        this.login = null;
    }

    /** On the connections of another, with a login of its own for each request that reads. */
    protected S3Objects(
            S3Objects shared,
            Consumer<AwsRequestOverrideConfiguration.Builder> login,
            UnaryOperator<SdkHttpRequest> authorize) {
        AwsRequestOverrideConfiguration.Builder request = AwsRequestOverrideConfiguration.builder();
        login.accept(request);
        this.connections = shared.connections;
        this.objects =
                new ObjectRequests(connections.http(), connections.clock(), shared.objects.bucketUrl(), authorize);
        this.login = request.build();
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
        return objects.stat(file);
    }

    @Override
    public final @Nullable Body read(Location file, long start, long end) {
        return objects.read(file, start, end);
    }

    @Override
    public final Duration clockLead() {
        return connections.clock().lead();
    }

    protected final <T> T call(Location location, Function<S3Client, T> request) {
        try {
            return request.apply(connections.client());
        } catch (SdkException e) {
            throw failure(location, e);
        } catch (IllegalStateException closedPool) {
            throw StorageErrors.unreachable(location, closedPool);
        }
    }

    public static DeltafeedException failure(Location location, SdkException cause) {
        if (!(cause instanceof AwsServiceException answer)) {
            return StorageErrors.unreachable(location, cause);
        }
        String code = answer.awsErrorDetails() == null
                ? ""
                : Objects.requireNonNullElse(answer.awsErrorDetails().errorCode(), "");
        return refusal(location, answer.statusCode(), code);
    }

    static DeltafeedException refusal(Location location, int status, String code) {
        return switch (code) {
            case "NoSuchBucket" -> StorageErrors.noBucket(location);
            case "PermanentRedirect",
                    "AuthorizationHeaderMalformed",
                    "IllegalLocationConstraintException",
                    "InvalidRegionName" ->
                ErrorCode.STORAGE_DENIED.error("The bucket of " + UriPaths.quote(location) + " is in another region ("
                        + code + "). Correct the region of its `storage` entry, or leave it out.");
            case "RequestTimeTooSkewed", "ExpiredRequest" ->
                ErrorCode.STORAGE_DENIED.error("Storage refuses the time of a request for " + UriPaths.quote(location)
                        + " (" + code + "). Compare this machine's clock with the store's, and set the wrong one.");
            case "UserProjectMissing" ->
                ErrorCode.STORAGE_DENIED.error("The bucket of " + UriPaths.quote(location)
                        + " has Requester Pays on, which deltafeed does not support on Google Cloud. Turn that off.");
            // These come with status 400, and pass.
            case "RequestTimeout", "Throttling", "ClientDisconnect" -> StorageErrors.answered(location, 429, code);
            default -> StorageErrors.answered(location, status, code);
        };
    }

    @Override
    public void close() {
        connections.close();
    }
}
