package io.deltafeed.storage.cloud;

import io.deltafeed.catalog.Listing;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.storage.Location;
import io.deltafeed.storage.StoredFile;
import io.deltafeed.storage.TableFiles;
import io.deltafeed.storage.spi.StorageErrors;
import io.deltafeed.storage.spi.UriPaths;
import java.net.URI;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.http.SdkHttpRequest;
import software.amazon.awssdk.services.s3.S3Client;

/** A bucket that speaks S3's protocol, as Google's do too. */
public abstract class S3Objects implements Bucket {
    private final S3Connections connections;
    private final ObjectRequests objects;
    private final MinioEvents events;

    /** @param login adds the credentials to a request */
    protected S3Objects(String bucket, S3Connections connections, UnaryOperator<SdkHttpRequest> login) {
        this(connections, connections.urlOf(bucket), login);
    }

    /** On the connections of another, with a login of its own for each request that reads. */
    protected S3Objects(S3Objects shared, UnaryOperator<SdkHttpRequest> login) {
        this(shared.connections, shared.objects.bucketUrl(), login);
    }

    private S3Objects(S3Connections connections, URI bucketUrl, UnaryOperator<SdkHttpRequest> login) {
        this.connections = connections;
        this.objects = new ObjectRequests(connections.http(), connections.clock(), bucketUrl, login);
        this.events = new MinioEvents(objects);
    }

    @Override
    public final Page list(Listing listing, @Nullable String pageToken) {
        return S3Listings.page(objects, listing, pageToken);
    }

    @Override
    public final Optional<StoredFile> stat(Location file) {
        return objects.stat(file);
    }

    @Override
    public final @Nullable Body read(Location file, long start, long end) {
        return objects.read(file, start, end).orElse(null);
    }

    @Override
    public final Duration clockLead() {
        return connections.clock().lead();
    }

    /** As {@link #watch}, for a server that may be MinIO. */
    protected final Optional<TableFiles.Watch> listen(Location folder, Runnable onChange) {
        return events.watch(folder, onChange);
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
        events.close();
        connections.close();
    }
}
