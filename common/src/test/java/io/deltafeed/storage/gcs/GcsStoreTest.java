package io.deltafeed.storage.gcs;

import static io.deltafeed.storage.Failures.assertFails;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.api.client.http.javanet.NetHttpTransport;
import com.google.api.core.ApiClock;
import com.google.auth.oauth2.AccessToken;
import com.google.auth.oauth2.GoogleCredentials;
import com.google.auth.oauth2.ServiceAccountCredentials;
import com.google.cloud.storage.BlobInfo;
import com.google.cloud.storage.Storage;
import com.google.cloud.storage.StorageOptions;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Json;
import io.deltafeed.core.Secret;
import io.deltafeed.storage.Location;
import io.deltafeed.storage.RandomPaths;
import io.deltafeed.storage.StorageEntry;
import io.deltafeed.storage.StorageEntry.AccessKeys;
import io.deltafeed.storage.StorageEntry.Endpoints;
import io.deltafeed.storage.StoragePrefix;
import io.deltafeed.storage.StorageSettings;
import io.deltafeed.storage.StoreContract;
import io.deltafeed.storage.StoredFile;
import io.deltafeed.storage.TableFiles;
import io.deltafeed.storage.cloud.Bucket;
import io.deltafeed.storage.cloud.CloudContract;
import io.deltafeed.storage.spi.UrlTerms;
import io.deltafeed.testkit.S3Server;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPairGenerator;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * There is no emulator of Google's XML API. Reading is tested on an S3 server that checks no token, with a stand-in for
 * Google's token service; signing is held to Google's library.
 */
class GcsStoreTest extends StoreContract {
    @AutoClose
    static final S3Server SERVER = S3Server.startOpen();

    @TempDir
    static Path folder;

    static HttpServer google;
    static Path keyFile;

    @BeforeAll
    static void start() throws Exception {
        google = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        google.createContext("/token", call -> answer(call, 200, "{\"access_token\":\"granted\",\"expires_in\":3600}"));
        google.createContext("/revoked", call -> answer(call, 400, "{\"error\":\"invalid_grant\"}"));
        google.createContext("/lake", call -> {
            boolean known = "Bearer granted".equals(call.getRequestHeaders().getFirst("Authorization"));
            answer(call, known ? 200 : 401, "<ListBucketResult/>");
        });
        google.start();
        keyFile = keyFile("token");
    }

    @AfterAll
    static void stop() {
        google.stop(0);
    }

    private static void answer(HttpExchange call, int status, String body) throws IOException {
        try (call) {
            call.getRequestBody().readAllBytes();
            call.sendResponseHeaders(status, body.length());
            call.getResponseBody().write(body.getBytes(UTF_8));
        }
    }

    private static URI googleUrl() {
        return URI.create("http://127.0.0.1:" + google.getAddress().getPort());
    }

    private static Path keyFile(String tokenPath) throws Exception {
        KeyPairGenerator rsa = KeyPairGenerator.getInstance("RSA");
        rsa.initialize(2048);
        String key = Base64.getMimeEncoder()
                .encodeToString(rsa.generateKeyPair().getPrivate().getEncoded());
        Map<String, String> account = Map.of(
                "type", "service_account",
                "client_id", "1",
                "client_email", "reader@project.iam.gserviceaccount.com",
                "private_key_id", "1",
                "private_key", "-----BEGIN PRIVATE KEY-----\n" + key + "\n-----END PRIVATE KEY-----\n",
                "token_uri", googleUrl() + "/" + tokenPath);
        return Files.write(folder.resolve(tokenPath + ".json"), Json.MAPPER.writeValueAsBytes(account));
    }

    private static StorageSettings settings(Endpoints endpoints, Path key) {
        return StorageSettings.defaults()
                .withEntries(List.of(new StorageEntry.Gcs(
                        StoragePrefix.parse("gs://"),
                        endpoints,
                        Optional.of(key),
                        Optional.empty(),
                        Optional.empty())));
    }

    @Override
    protected StorageSettings settings() {
        return settings(Endpoints.of(SERVER.endpoint()), keyFile);
    }

    @Override
    protected String base() {
        return "gs://lake/my tables";
    }

    @Override
    protected void write(Location file, byte[] content) {
        SERVER.put(file.path(), content);
    }

    private TableFiles wholeBucket(StorageSettings settings) {
        return stores.with(settings).table(NAME, "gs://lake", List.of());
    }

    @Test
    void requestsCarryTheAccountsToken() throws Exception {
        Endpoints checking = Endpoints.of(googleUrl());
        assertThat(wholeBucket(settings(checking, keyFile)).list(root, "", "").toList())
                .isEmpty();
        TableFiles revoked = wholeBucket(settings(checking, keyFile("revoked")));
        assertFails(ErrorCode.STORAGE_DENIED, () -> revoked.list(root, "", "").first())
                .hasMessageContaining("no token");
    }

    @Test
    void ourUrlsAreThoseOfGooglesLibrary() throws Exception {
        Random random = new Random(1);
        for (int i = 0; i < 60; i++) {
            Instant now = Instant.ofEpochSecond(1_700_000_000L + random.nextInt(200_000_000));
            int seconds = 1 + random.nextInt(604_800);
            String key = RandomPaths.next(random);
            String expected = googleAt(now)
                    .signUrl(
                            BlobInfo.newBuilder("lake", key).build(),
                            seconds,
                            TimeUnit.SECONDS,
                            Storage.SignUrlOption.withV4Signature())
                    .toString();
            Endpoints endpoints = new Endpoints(
                    Optional.of(SERVER.endpoint()), Optional.of(URI.create("https://storage.googleapis.com")));
            TableFiles table = wholeBucket(settings(endpoints, keyFile)
                    .withClock(Clock.fixed(now, ZoneOffset.UTC))
                    .withUrlLifetime(Duration.ofSeconds(seconds)));
            assertThat(table.signer().sign(table.root().child(key))).isEqualTo(expected);
        }
    }

    /** With a project and a key, it signs without a request. */
    private static Storage googleAt(Instant now) throws IOException {
        ApiClock clock = new ApiClock() {
            @Override
            public long nanoTime() {
                return TimeUnit.MILLISECONDS.toNanos(millisTime());
            }

            @Override
            public long millisTime() {
                return now.toEpochMilli();
            }
        };
        try (InputStream json = Files.newInputStream(keyFile)) {
            return StorageOptions.http()
                    .setProjectId("project")
                    .setCredentials(ServiceAccountCredentials.fromStream(json))
                    .setClock(clock)
                    .build()
                    .getService();
        }
    }

    @Test
    void anHmacKeyReadsAndSignsAsOnS3() throws Exception {
        try (S3Server checking = S3Server.start()) {
            checking.put("file", "x".getBytes(UTF_8));
            AccessKeys keys = new AccessKeys(S3Server.ACCESS_KEY, new Secret(S3Server.SECRET_KEY), Optional.empty());
            TableFiles table = wholeBucket(StorageSettings.defaults()
                    .withEntries(List.of(new StorageEntry.Gcs(
                            StoragePrefix.parse("gs://lake"),
                            Endpoints.of(checking.endpoint()),
                            Optional.empty(),
                            Optional.of(keys),
                            Optional.empty()))));
            StoredFile file = table.list(table.root(), "", "").first();
            assertThat(CloudContract.get(table.signer().sign(file.location())).body())
                    .isEqualTo("x");
        }
    }

    @Test
    void credentialsThatCannotSignAreNamed() {
        GoogleCredentials ofAPerson = GoogleCredentials.create(
                AccessToken.newBuilder().setTokenValue("x").build());
        GoogleIdentity identity = GoogleIdentity.of(root, ofAPerson, Optional.empty(), new NetHttpTransport());
        try (Bucket bucket = new GcsBucket(root, Endpoints.of(SERVER.endpoint()), identity)) {
            UrlTerms terms = new UrlTerms(Instant.EPOCH, Instant.EPOCH.plusSeconds(1));
            assertFails(ErrorCode.STORAGE_DENIED, () -> bucket.signer(terms)).hasMessageContaining("service account");
        }
    }

    @Test
    void aBrokenKeyFileIsNamedButNotQuoted() throws Exception {
        Path broken = Files.writeString(folder.resolve("broken.json"), "{\"private_key\": hunter2");
        TableFiles table = wholeBucket(settings(Endpoints.of(SERVER.endpoint()), broken));
        assertFails(ErrorCode.INVALID_CONFIGURATION, table::signer)
                .hasMessageContaining("broken.json")
                .hasMessageNotContaining("hunter2")
                .hasNoCause();
    }
}
