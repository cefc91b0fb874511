package io.deltafeed.storage.s3;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import io.deltafeed.config.Config;
import io.deltafeed.storage.StoreContract;
import io.deltafeed.storage.Stores;
import io.deltafeed.storage.TableFiles;
import io.deltafeed.storage.TestClock;
import io.deltafeed.storage.UrlSigner;
import io.deltafeed.storage.cloud.CoreSiteXml;
import io.deltafeed.storage.cloud.FakeServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The SDK's and Hadoop's own providers get their sessions from a fake on loopback, whose clock the test moves. */
@EnabledIf(AwsSettings.ARE_NOT_IN_THE_ENVIRONMENT)
class RoleCredentialsTest {
    private static final Duration MINUTE = Duration.ofMinutes(1);

    enum Source {
        WEB_IDENTITY,
        PROFILE_ROLE,
        CONTAINER,
        HADOOP_ASSUMED_ROLE
    }

    @TempDir
    Path folder;

    final TestClock clock = new TestClock();

    @AutoClose
    final Issuer issuer = new Issuer();

    @AutoClose
    AwsSettings aws;

    @AutoClose
    Stores stores;

    /** STS, and the endpoint that gives a container its role. */
    final class Issuer extends FakeServer {
        final AtomicInteger requests = new AtomicInteger();
        volatile Duration session = Duration.ofHours(1);
        volatile boolean stsRefuses;

        @Override
        protected void handle(HttpExchange call, String body) throws IOException {
            requests.incrementAndGet();
            Instant end = clock.instant().plus(session);
            if (call.getRequestURI().getPath().equals("/container")) {
                answer(call, 200, """
                        {"AccessKeyId": "container", "SecretAccessKey": "s", "Token": "%1$s", "Expiration": "%1$s"}
                        """.formatted(end));
            } else if (stsRefuses) {
                answer(call, 403, "<ErrorResponse><Error><Code>AccessDenied</Code></Error></ErrorResponse>");
            } else {
                answer(call, 200, """
                        <%1$sResponse><%1$sResult><Credentials><AccessKeyId>sts</AccessKeyId>
                        <SecretAccessKey>s</SecretAccessKey><SessionToken>%2$s</SessionToken><Expiration>%2$s</Expiration>
                        </Credentials></%1$sResult></%1$sResponse>
                        """.formatted(parameters(body).get("Action"), end));
            }
        }
    }

    @BeforeEach
    void pointTheSdkAtTheFake() {
        aws = new AwsSettings(folder);
        aws.set("aws.endpointUrlSts", issuer.url().toString());
        aws.set("aws.region", "us-east-1");
    }

    private void offer(Source source) throws IOException {
        String role = "arn:aws:iam::123456789012:role/reader";
        switch (source) {
            case WEB_IDENTITY -> {
                aws.set("aws.roleArn", role);
                aws.set(
                        "aws.webIdentityTokenFile",
                        Files.writeString(folder.resolve("token"), "jwt").toString());
            }
            case PROFILE_ROLE -> Files.writeString(folder.resolve("config"), """
                    [default]
                    role_arn = %s
                    source_profile = keys
                    [profile keys]
                    aws_access_key_id = a
                    aws_secret_access_key = s
                    """.formatted(role));
            case CONTAINER -> aws.set("aws.containerCredentialsFullUri", issuer.url() + "/container");
            case HADOOP_ASSUMED_ROLE ->
                Files.writeString(
                        folder.resolve("core-site.xml"),
                        CoreSiteXml.of(Map.of(
                                "fs.s3a.aws.credentials.provider",
                                        "org.apache.hadoop.fs.s3a.auth.AssumedRoleCredentialProvider",
                                "fs.s3a.assumed.role.arn", role,
                                "fs.s3a.access.key", "a",
                                "fs.s3a.secret.key", "s")));
        }
    }

    private TableFiles table(Duration urlLifetime) {
        String yaml = "storage: [{prefix: 's3://', endpoint: '%s', region: us-east-1}]".formatted(issuer.url());
        stores = new Stores(Config.parse(yaml, folder.resolve("deltafeed.yaml"), Map.of())
                .storageSettings()
                .withUrlLifetime(urlLifetime)
                .withClock(clock));
        return stores.table(StoreContract.NAME, "s3://lake/t", List.of());
    }

    private static Map<String, String> query(TableFiles table, UrlSigner signer) {
        return FakeServer.parameters(signer.sign(table.resolve("file")).split("\\?", 2)[1]);
    }

    @ParameterizedTest
    @EnumSource
    void aUrlAlwaysHasTwentyMinutes(Source source) throws Exception {
        offer(source);
        TableFiles table = table(Duration.ofHours(1));
        for (int minute = 0; minute < 120; minute++, clock.advance(MINUTE)) {
            UrlSigner signer = table.signer();
            assertThat(clock.timeLeftOf(signer)).isGreaterThanOrEqualTo(Duration.ofMinutes(20));
            // The fake's token is the time at which its session ends.
            assertThat(Instant.parse(query(table, signer).get("X-Amz-Security-Token")))
                    .isEqualTo(Instant.ofEpochMilli(signer.expiresAtMillis()));
        }
        assertThat(issuer.requests).hasValue(3);
    }

    @Test
    void aRoleThatCannotGiveTwentyIsAskedOnceAMinute() throws Exception {
        offer(Source.WEB_IDENTITY);
        issuer.session = Duration.ofMinutes(15);
        TableFiles table = table(Duration.ofHours(1));
        for (int second = 0; second < 300; second++, clock.advance(Duration.ofSeconds(1))) {
            assertThat(clock.timeLeftOf(table.signer())).isGreaterThanOrEqualTo(Duration.ofMinutes(14));
        }
        assertThat(issuer.requests).hasValueLessThanOrEqualTo(6);
    }

    @Test
    void shortUrlsNeedNoEarlyRenewal() throws Exception {
        offer(Source.WEB_IDENTITY);
        TableFiles table = table(Duration.ofMinutes(10));
        table.signer();
        clock.advance(Duration.ofMinutes(45));
        assertThat(clock.timeLeftOf(table.signer())).isEqualTo(Duration.ofMinutes(10));
        assertThat(issuer.requests).hasValue(1);
    }

    @Test
    void aFailedRenewalKeepsTheSessionAndIsTriedAgain() throws Exception {
        offer(Source.WEB_IDENTITY);
        TableFiles table = table(Duration.ofHours(1));
        table.signer();
        clock.advance(Duration.ofMinutes(45));
        issuer.stsRefuses = true;
        for (int i = 0; i < 10; i++) {
            assertThat(clock.timeLeftOf(table.signer())).isEqualTo(Duration.ofMinutes(15));
        }
        assertThat(issuer.requests).hasValue(2);
        issuer.stsRefuses = false;
        clock.advance(MINUTE);
        assertThat(clock.timeLeftOf(table.signer())).isEqualTo(Duration.ofHours(1));
    }

    @Test
    void aRenewalDoesNotSlipToTheChainsNextIdentity() throws Exception {
        offer(Source.WEB_IDENTITY);
        offer(Source.CONTAINER);
        TableFiles table = table(Duration.ofHours(1));
        table.signer();
        clock.advance(Duration.ofMinutes(45));
        issuer.stsRefuses = true;
        assertThat(query(table, table.signer()).get("X-Amz-Credential")).startsWith("sts/");
    }
}
