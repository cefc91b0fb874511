package io.deltafeed.storage.azure;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.azure.core.credential.AccessToken;
import com.azure.core.credential.TokenCredential;
import com.azure.core.http.jdk.httpclient.JdkHttpClientBuilder;
import com.azure.core.util.BinaryData;
import io.deltafeed.core.Json;
import io.deltafeed.storage.Location;
import io.deltafeed.storage.StoreContract;
import io.deltafeed.storage.UrlSigner;
import io.deltafeed.storage.Urls;
import io.deltafeed.storage.cloud.Bucket;
import io.deltafeed.storage.spi.UrlTerms;
import io.deltafeed.testkit.AzuriteServer;
import java.net.URI;
import java.net.URLDecoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.security.KeyStore;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Mono;

/** Azurite takes bearer tokens only over TLS, and looks at their claims but not at their signature. */
@EnabledIf(AzuriteServer.INSTALLED)
class AzureEntraTest {
    private static final String PASSWORD = "test-password";

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aDelegatedKeySignsUrlsThatEndWithIt(boolean oneLake, @TempDir Path folder) throws Exception {
        Path certificate = folder.resolve("localhost.pfx");
        HttpClient.Builder trusting = HttpClient.newBuilder().sslContext(trusting(certificate));
        Location file = Location.parse("abfss://lake@testaccount.dfs.core.windows.net/t/a b", folder);
        try (AzuriteServer server =
                new AzuriteServer(folder, "--oauth", "basic", "--cert", certificate.toString(), "--pwd", PASSWORD)) {
            var http = new JdkHttpClientBuilder(trusting).build();
            AzureAccess access = new AzureAccess(
                    AzuriteServer.ACCOUNT, "lake", server.endpoint(), server.endpoint(), Optional.empty(), oneLake);
            access.client(http, AzureEntraTest::token)
                    .createBlobContainer("lake")
                    .getBlobClient("t/a b")
                    .upload(BinaryData.fromString("x"));
            Bucket bucket = new AzureBucket(file, access, http, () -> {}, AzureEntraTest::token);
            Instant now = Instant.now();

            UrlSigner signer = bucket.signer(new UrlTerms(now, now.plus(Duration.ofDays(7))));

            String url = signer.sign(file);
            Instant keyEnd = Instant.parse(URLDecoder.decode(Urls.parameter(url, "ske"), UTF_8));
            assertThat(Instant.ofEpochMilli(signer.expiresAtMillis())).isEqualTo(keyEnd);
            assertThat(url).contains("spr=https&");
            HttpRequest download = HttpRequest.newBuilder(URI.create(url)).build();
            assertThat(trusting.build()
                            .send(download, HttpResponse.BodyHandlers.ofString())
                            .body())
                    .isEqualTo("x");
            assertThat(StoreContract.text(bucket.read(file, 0, 1).stream())).isEqualTo("x");
        }
    }

    private static SSLContext trusting(Path certificate) throws Exception {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString(),
                "-keystore",
                certificate.toString()));
        command.addAll(
                List.of(("-genkeypair -keyalg EC -dname CN=localhost -ext san=ip:127.0.0.1 -storepass " + PASSWORD)
                        .split(" ")));
        assertThat(new ProcessBuilder(command).start().waitFor()).isZero();
        TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        trust.init(KeyStore.getInstance(certificate.toFile(), PASSWORD.toCharArray()));
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(null, trust.getTrustManagers(), null);
        return context;
    }

    private static TokenCredential token() {
        long now = Instant.now().getEpochSecond();
        Map<String, Object> claims = Map.of(
                "aud", "https://storage.azure.com",
                "iss", "https://sts.windows.net/tenant/",
                "tid", "tenant",
                "oid", "deltafeed",
                "iat", now - 60,
                "nbf", now - 60,
                "exp", now + 3600);
        String jwt = part(Map.of("alg", "HS256", "typ", "JWT")) + "." + part(claims) + ".unchecked";
        return request -> Mono.just(
                new AccessToken(jwt, OffsetDateTime.now(ZoneOffset.UTC).plusHours(1)));
    }

    private static String part(Map<String, ?> json) {
        return Base64.getUrlEncoder().withoutPadding().encodeToString(Json.MAPPER.writeValueAsBytes(json));
    }
}
