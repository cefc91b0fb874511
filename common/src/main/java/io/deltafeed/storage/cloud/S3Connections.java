package io.deltafeed.storage.cloud;

import java.net.URI;
import java.util.function.Consumer;
import software.amazon.awssdk.awscore.retry.AwsRetryStrategy;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.checksums.ResponseChecksumValidation;
import software.amazon.awssdk.http.SdkHttpClient;
import software.amazon.awssdk.http.apache.ApacheHttpClient;
import software.amazon.awssdk.retries.api.RetryStrategy;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.S3ClientBuilder;

/** A pool of connections, an SDK client that uses it, and the time that their answers tell. */
public record S3Connections(SdkHttpClient http, S3Client client, StoreClock clock) implements AutoCloseable {
    // Opened only as they are needed. Each read-ahead and each paused stream holds one.
    private static final int MAX_CONNECTIONS = 1024;

    /** Connects only when the first request is made. The settings add the client's address and credentials. */
    public static S3Connections open(Consumer<S3ClientBuilder> settings) {
        SdkHttpClient http = httpBuilder().build();
        try {
            S3ClientBuilder builder = S3Client.builder()
                    .httpClient(http)
                    .overrideConfiguration(client -> client.retryStrategy(retries()))
                    // Many servers besides Amazon's refuse the checksum headers.
                    .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
                    .responseChecksumValidation(ResponseChecksumValidation.WHEN_REQUIRED)
                    .serviceConfiguration(s3 -> s3.chunkedEncodingEnabled(false));
            settings.accept(builder);
            return new S3Connections(http, builder.build(), new StoreClock());
        } catch (RuntimeException e) {
            http.close();
            throw e;
        }
    }

    public static ApacheHttpClient.Builder httpBuilder() {
        return new SdkHttp()
                .createHttpClientBuilder()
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

    /** Where the client sends a bucket's requests, by its settings and the user's AWS profile. It ends with a slash. */
    public URI urlOf(String bucket) {
        return URI.create(client.utilities()
                        .getUrl(object -> object.bucket(bucket).key("key"))
                        .toString())
                .resolve(".");
    }

    @Override
    public void close() {
        try (http) {
            client.close();
        }
    }
}
