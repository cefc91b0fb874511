package io.deltafeed.storage.cloud;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.URI;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import software.amazon.awssdk.auth.credentials.AnonymousCredentialsProvider;
import software.amazon.awssdk.core.interceptor.Context;
import software.amazon.awssdk.core.interceptor.ExecutionAttributes;
import software.amazon.awssdk.core.interceptor.ExecutionInterceptor;
import software.amazon.awssdk.profiles.ProfileFile;
import software.amazon.awssdk.regions.Region;

class S3ConnectionsTest {
    private static final class NotSent extends RuntimeException {}

    @ParameterizedTest
    @CsvSource({
        "lake,        us-east-1,     ,                          false, false, false",
        "lake,        eu-west-1,     ,                          true,  false, false",
        "dotted.lake, eu-west-1,     ,                          false, false, false",
        "lake,        cn-north-1,    ,                          false, false, true",
        "lake,        us-gov-west-1, ,                          false, true,  false",
        "lake,        us-east-2,     ,                          false, true,  true",
        "lake,        us-east-1,     http://127.0.0.1:9,        false, false, false",
        "lake,        us-east-1,     http://store.invalid/s3,   true,  false, false",
        "lake,        us-east-1,     https://store.invalid:444, false, false, false"
    })
    void plainRequestsGoWhereTheClientWouldSendThem(
            String bucket, String region, URI endpoint, boolean pathStyle, boolean fips, boolean dualStack) {
        ProfileFile profile = ProfileFile.builder()
                .type(ProfileFile.Type.CONFIGURATION)
                .content("[default]\nuse_fips_endpoint = %s\nuse_dualstack_endpoint = %s\n".formatted(fips, dualStack))
                .build();
        AtomicReference<URI> clients = new AtomicReference<>();
        ExecutionInterceptor beforeSending = new ExecutionInterceptor() {
            @Override
            public void beforeTransmission(Context.BeforeTransmission context, ExecutionAttributes attributes) {
                clients.set(context.httpRequest().getUri());
                throw new NotSent();
            }
        };

        try (S3Connections connections = S3Connections.open(
                client -> client.overrideConfiguration(requests -> requests.addExecutionInterceptor(beforeSending)
                                .defaultProfileFile(profile)
                                .defaultProfileName("default"))
                        .region(Region.of(region))
                        .endpointOverride(endpoint)
                        .forcePathStyle(pathStyle)
                        .credentialsProvider(AnonymousCredentialsProvider.create()))) {
            assertThatThrownBy(() -> connections
                            .client()
                            .headObject(object -> object.bucket(bucket).key("a/b")))
                    .isInstanceOf(NotSent.class);

            assertThat(connections.urlOf(bucket).resolve("a/b")).isEqualTo(clients.get());
            assertThat(clients.get().getHost().contains("fips")).isEqualTo(fips);
        }
    }
}
