package io.deltafeed.storage.s3;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.core.ErrorCode;
import io.deltafeed.storage.Failures;
import io.deltafeed.storage.Location;
import io.deltafeed.storage.RandomPaths;
import io.deltafeed.storage.StorageEntry.Endpoints;
import io.deltafeed.storage.UrlSigner;
import io.deltafeed.storage.Urls;
import io.deltafeed.storage.spi.UrlTerms;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Configuration;
import software.amazon.awssdk.services.s3.presigner.S3Presigner;

/** Nothing here makes a request: with a region and keys, both signers work offline. */
class S3SignaturesTest {
    private static final DateTimeFormatter TIME =
            DateTimeFormatter.ofPattern("yyyyMMdd'T'HHmmss'Z'").withZone(ZoneOffset.UTC);

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void ourUrlsAreTheSdks(long seed) {
        Random random = new Random(seed);
        for (int setting = 0; setting < 12; setting++) {
            String bucket = pick(random, "lake", "with.dots", "Old_Style");
            String region = pick(random, "us-east-1", "eu-central-1", "cn-north-1", "us-gov-west-1");
            Optional<URI> endpoint = Endpoints.parse(pick(
                    random,
                    "",
                    "",
                    "http://127.0.0.1:9000",
                    "https://s3.example.com",
                    "https://s3.example.com:443",
                    "http://example.com:8080/s3"));
            AwsCredentials keys = random.nextBoolean()
                    ? AwsBasicCredentials.create("AKIA" + random.nextInt(99), "k" + RandomPaths.next(random) + "k")
                    : AwsSessionCredentials.create("ASIA", "secret", "to/ken+" + random.nextInt() + "==");
            compare(random, bucket, access(endpoint, region, random.nextBoolean(), keys, setting % 2 == 0));
        }
    }

    private static void compare(Random random, String name, S3Access access) {
        Map<String, List<String>> payer =
                access.requesterPays() ? Map.of("x-amz-request-payer", List.of("requester")) : Map.of();
        try (S3Bucket bucket = S3Bucket.connect(new Location("s3", name, ""), access, Map.of());
                S3Presigner sdk = S3Presigner.builder()
                        .region(Region.of(access.region().orElseThrow()))
                        .endpointOverride(access.endpoints().own().orElse(null))
                        .credentialsProvider(access.newProvider().get())
                        .serviceConfiguration(S3Configuration.builder()
                                .pathStyleAccessEnabled(access.pathStyle())
                                .build())
                        .build()) {
            for (int i = 0; i < 20; i++) {
                String key = RandomPaths.next(random);
                Duration lifetime = Duration.ofSeconds(2 + random.nextInt(604_000));
                String expected = sdk.presignGetObject(request -> request.signatureDuration(lifetime)
                                .getObjectRequest(get -> get.bucket(name)
                                        .key(key)
                                        .overrideConfiguration(more -> more.rawQueryParameters(payer))))
                        .url()
                        .toString()
                        .replace(":443/", "/");
                // The SDK reads its own clock, and may round the lifetime down.
                Instant start = Instant.from(TIME.parse(Urls.parameter(expected, "X-Amz-Date")));
                Instant end = start.plusSeconds(Long.parseLong(Urls.parameter(expected, "X-Amz-Expires")));
                String ours = bucket.signer(new UrlTerms(start, end)).sign(new Location("s3", name, key));
                assertThat(parts(ours)).isEqualTo(parts(expected));
            }
        }
    }

    @Test
    void aUrlEndsNoLaterThanItsCredentials() {
        Instant now = Instant.parse("2030-01-01T00:00:00Z");
        AwsCredentials keys = AwsSessionCredentials.builder()
                .accessKeyId("ASIA")
                .secretAccessKey("secret")
                .sessionToken("token")
                .expirationTime(now.plusMillis(600_900))
                .build();
        Location file = new Location("s3", "lake", "file");
        try (S3Bucket bucket =
                S3Bucket.connect(file, access(Optional.empty(), "eu-west-1", false, keys, false), Map.of())) {
            UrlSigner signer = bucket.signer(new UrlTerms(now, now.plusSeconds(3600)));
            assertThat(signer.expiresAtMillis()).isEqualTo(now.plusSeconds(600).toEpochMilli());
            assertThat(Urls.parameter(signer.sign(file), "X-Amz-Expires")).isEqualTo("600");
            Failures.assertFails(
                    ErrorCode.STORAGE_UNAVAILABLE,
                    () -> bucket.signer(new UrlTerms(now.plusSeconds(601), now.plusSeconds(3600))));
        }
    }

    private static S3Access access(
            Optional<URI> endpoint, String region, boolean pathStyle, AwsCredentials keys, boolean requesterPays) {
        return new S3Access(
                new Endpoints(endpoint, Optional.empty()),
                Optional.of(region),
                pathStyle,
                () -> StaticCredentialsProvider.create(keys),
                Optional.empty(),
                Optional.empty(),
                requesterPays);
    }

    private static String pick(Random random, String... choices) {
        return choices[random.nextInt(choices.length)];
    }

    /** A URL without the order of its parameters. */
    static Set<String> parts(String url) {
        return Set.of(url.split("[?&]", -1));
    }
}
