package io.deltafeed.storage;

import io.deltafeed.storage.cloud.S3Connections;
import io.deltafeed.storage.s3.S3Access;
import java.util.Optional;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.DefaultCredentialsProvider;
import software.amazon.awssdk.awscore.client.builder.AwsClientBuilder;
import software.amazon.awssdk.awscore.client.builder.AwsSyncClientBuilder;

/** Gives a client of another AWS service the connections, timeouts and credentials that those for S3 have. */
public final class AwsClients {
    private AwsClients() {}

    /** The client owns its connections, and ends them when it is closed. */
    public static <B extends AwsSyncClientBuilder<B, ?> & AwsClientBuilder<B, ?>> B configure(B client) {
        return client.httpClientBuilder(S3Connections.httpBuilder())
                .overrideConfiguration(settings -> settings.retryStrategy(S3Connections.retries()));
    }

    /** Without keys, the credentials are those of the environment, an AWS profile or a role. */
    public static AwsCredentialsProvider credentials(Optional<StorageEntry.AccessKeys> keys) {
        return keys.map(S3Access::provider)
                .orElseGet(() -> DefaultCredentialsProvider.builder().build());
    }
}
