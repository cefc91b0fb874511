package io.deltafeed.storage.s3;

import io.deltafeed.core.Threads;
import io.deltafeed.storage.Location;
import io.deltafeed.storage.cloud.S3Connections;
import io.deltafeed.storage.cloud.S3Objects;
import io.deltafeed.storage.spi.StorageErrors;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.function.Function;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.http.SdkHttpResponse;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.regions.providers.AwsProfileRegionProvider;
import software.amazon.awssdk.regions.providers.AwsRegionProviderChain;
import software.amazon.awssdk.regions.providers.InstanceProfileRegionProvider;
import software.amazon.awssdk.regions.providers.SystemSettingsRegionProvider;
import software.amazon.awssdk.services.s3.model.S3Exception;

/** Finds the region of a bucket for which none is configured. */
final class S3Regions {
    private S3Regions() {}

    /**
     * Where a bucket is asked for its own region. This matters outside Amazon's main partition, where us-east-1 knows
     * neither the bucket nor the credentials. It is the SDK's chain with two changes: the command line tool's variable
     * counts too, and the machine's region is not asked for when the server is not Amazon's.
     */
    static Region usual(S3Access access, Map<String, String> environment) {
        return new AwsRegionProviderChain(
                        new SystemSettingsRegionProvider(),
                        // The chain passes over a step that throws, as Region.of does for a blank name.
                        () -> Region.of(environment
                                .getOrDefault("AWS_DEFAULT_REGION", "")
                                .strip()),
                        new AwsProfileRegionProvider(),
                        access.otherThanAmazon().isPresent()
                                ? () -> Region.US_EAST_1
                                : new InstanceProfileRegionProvider(),
                        () -> Region.US_EAST_1)
                .getRegion();
    }

    /** S3 names a bucket's region even when it refuses the request. */
    static Region ask(Location bucket, S3Access access, Region usual, Function<Region, S3Connections> connectIn) {
        SdkHttpResponse response;
        try (S3Connections probe = connectIn.apply(usual)) {
            response = head(bucket, probe);
        } catch (S3Exception e) {
            if (StorageErrors.isTransient(e.statusCode())) {
                throw S3Objects.failure(bucket, e);
            } else if (e.statusCode() == 404 && access.endpoints().own().isEmpty()) {
                // It may yet be made, in any region.
                throw StorageErrors.noBucket(bucket);
            }
            response = e.awsErrorDetails().sdkHttpResponse();
        } catch (SdkException e) {
            throw S3Objects.failure(bucket, e);
        }
        return response.firstMatchingHeader("x-amz-bucket-region")
                .filter(name -> name.matches("[\\w-]+"))
                .map(Region::of)
                .orElse(usual);
    }

    /** No interrupt ends a wait for a socket, and nobody else can close this probe. So another thread waits for it. */
    private static SdkHttpResponse head(Location bucket, S3Connections probe) {
        ExecutorService thread = Threads.pool("region", 1);
        try {
            return Threads.join(thread.submit(() -> probe.client()
                    .headBucket(request -> request.bucket(bucket.authority()))
                    .sdkHttpResponse()));
        } finally {
            thread.shutdownNow();
        }
    }
}
