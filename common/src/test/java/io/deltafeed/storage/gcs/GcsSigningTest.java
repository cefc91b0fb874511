package io.deltafeed.storage.gcs;

import static io.deltafeed.storage.Failures.assertFails;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.api.client.http.HttpTransport;
import com.google.api.client.http.javanet.NetHttpTransport;
import com.sun.net.httpserver.HttpExchange;
import io.deltafeed.config.Config;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Json;
import io.deltafeed.storage.Location;
import io.deltafeed.storage.StorageEntry;
import io.deltafeed.storage.StorageEntry.Endpoints;
import io.deltafeed.storage.TestClock;
import io.deltafeed.storage.UrlSigner;
import io.deltafeed.storage.cloud.Bucket;
import io.deltafeed.storage.cloud.CoreSite;
import io.deltafeed.storage.cloud.FakeServer;
import io.deltafeed.storage.spi.UrlTerms;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Signing through IAM, as a federated identity. Whatever host Google's library names, its requests go to the fake. */
class GcsSigningTest {
    private static final String ACCOUNT = "signer@project.iam.gserviceaccount.com";
    private static final String IAM_PATH = "/v1/projects/-/serviceAccounts/" + ACCOUNT;
    private static final Location FILE = new Location("gs", "lake", "file");

    @TempDir
    Path folder;

    final TestClock clock = new TestClock();

    @AutoClose
    final Google google = new Google();

    @AutoClose
    Bucket bucket;

    final HttpTransport toTheFake = new NetHttpTransport.Builder()
            .setConnectionFactory(url -> (HttpURLConnection)
                    URI.create(google.url() + url.getFile()).toURL().openConnection())
            .build();

    /** The token exchange, and IAM with one account. Its signature is the text that was signed. */
    static final class Google extends FakeServer {
        volatile int signBlobStatus = 200;
        volatile int exchangeStatus = 200;
        volatile String exchangeError = "";

        @Override
        protected void handle(HttpExchange call, String body) throws IOException {
            String path = call.getRequestURI().getPath();
            boolean known = "Bearer granted".equals(call.getRequestHeaders().getFirst("Authorization"));
            if (path.equals("/token")) {
                answer(call, exchangeStatus, exchangeStatus != 200 ? "{\"error\": \"" + exchangeError + "\"}" : """
                        {"access_token": "granted", "issued_token_type": "t", "token_type": "Bearer", "expires_in": 3600}
                        """);
            } else if (known && path.equals(IAM_PATH + ":generateAccessToken")) {
                answer(call, 200, "{\"accessToken\": \"granted\", \"expireTime\": \"2999-01-01T00:00:00Z\"}");
            } else if (known && path.equals(IAM_PATH + ":signBlob") && signBlobStatus == 200) {
                answer(
                        call,
                        200,
                        "{\"signedBlob\": " + Json.MAPPER.readTree(body).get("payload") + "}");
            } else {
                answer(call, signBlobStatus == 200 ? 404 : signBlobStatus, "{\"error\": {\"message\": \"no\"}}");
            }
        }
    }

    /** Signs with a federated identity's file, which has these further fields, and an entry with these further keys. */
    private UrlSigner signer(Map<String, String> moreFields, String moreKeys) throws IOException {
        Path token = Files.writeString(folder.resolve("token"), "jwt");
        Map<String, Object> file = new HashMap<>(moreFields);
        file.put("type", "external_account");
        file.put("audience", "//iam.googleapis.com/projects/1/locations/global/workloadIdentityPools/p/providers/p");
        file.put("subject_token_type", "urn:ietf:params:oauth:token-type:jwt");
        file.put("token_url", "https://127.0.0.1/token");
        file.put("credential_source", Map.of("file", token.toString()));
        Files.write(folder.resolve("federation.json"), Json.MAPPER.writeValueAsBytes(file));
        String yaml = "storage: [{prefix: 'gs://', credentialsFile: federation.json" + moreKeys + "}]";
        StorageEntry entry = Config.parse(yaml, folder.resolve("deltafeed.yaml"), Map.of())
                .storageSettings()
                .entries()
                .get(0);
        GoogleIdentity identity = GoogleIdentity.find(
                FILE, Optional.of((StorageEntry.Gcs) entry), CoreSite.find(folder, Map.of()), toTheFake);
        bucket = new GcsBucket(FILE, Endpoints.of(google.url()), identity);
        return bucket.signer(new UrlTerms(clock.instant(), clock.instant().plus(Duration.ofDays(1))));
    }

    private UrlSigner signerAsTheNamedAccount() throws IOException {
        return signer(Map.of(), ", signingAccount: " + ACCOUNT);
    }

    private void assertSignedByIam(UrlSigner signer) {
        Map<String, String> query = FakeServer.parameters(signer.sign(FILE).split("\\?", 2)[1]);
        assertThat(query.get("X-Goog-Credential")).startsWith(ACCOUNT + "/");
        assertThat(new String(HexFormat.of().parseHex(query.get("X-Goog-Signature")), UTF_8))
                .startsWith("GOOG4-RSA-SHA256\n" + query.get("X-Goog-Date"));
        assertThat(clock.timeLeftOf(signer)).isEqualTo(Duration.ofHours(12));
    }

    @Test
    void theNamedAccountSigns() throws Exception {
        assertSignedByIam(signerAsTheNamedAccount());
    }

    @Test
    void theAccountThatIsImpersonatedSignsByDefault() throws Exception {
        String url = "https://127.0.0.1" + IAM_PATH + ":generateAccessToken";
        assertSignedByIam(signer(Map.of("service_account_impersonation_url", url), ""));
    }

    @Test
    void withoutAnAccountTheSettingIsNamed() {
        assertFails(ErrorCode.STORAGE_DENIED, () -> signer(Map.of(), "")).hasMessageContaining("signingAccount");
    }

    @ParameterizedTest
    @CsvSource({
        "400, STORAGE_DENIED",
        "403, STORAGE_DENIED",
        "404, STORAGE_DENIED",
        "408, STORAGE_UNAVAILABLE",
        "429, STORAGE_UNAVAILABLE",
        "501, STORAGE_UNAVAILABLE"
    })
    void aRefusalOfIamIsToldFromAnOutage(int status, ErrorCode expected) throws Exception {
        google.signBlobStatus = status;
        UrlSigner signer = signerAsTheNamedAccount();
        assertFails(expected, () -> signer.sign(FILE)).hasMessageContaining(Integer.toString(status));
    }

    @ParameterizedTest
    @CsvSource({
        "400, invalid_grant, STORAGE_DENIED",
        "400, invalid_target, STORAGE_DENIED",
        "503, temporarily_unavailable, STORAGE_UNAVAILABLE"
    })
    void aRefusedTokenExchangeIsToldFromAnOutage(int status, String error, ErrorCode expected) throws Exception {
        google.exchangeStatus = status;
        google.exchangeError = error;
        UrlSigner signer = signerAsTheNamedAccount();
        assertFails(expected, () -> signer.sign(FILE));
        assertFails(expected, () -> bucket.stat(FILE));
    }
}
