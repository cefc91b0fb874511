package io.deltafeed.catalog;

import static io.deltafeed.catalog.Lakes.assertFails;
import static io.deltafeed.catalog.Lakes.await;
import static io.deltafeed.catalog.Lakes.events;
import static io.deltafeed.catalog.Lakes.log;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.deltafeed.core.ErrorCode;
import io.deltafeed.log.DeltaTable;
import io.deltafeed.storage.Location;
import io.deltafeed.storage.StorageCall;
import io.deltafeed.storage.UrlSigner;
import io.deltafeed.testkit.FakeCatalog;
import io.deltafeed.testkit.ManagedTable;
import io.deltafeed.testkit.MinioServer;
import io.deltafeed.testkit.MinioSessions;
import io.deltafeed.testkit.S3Server;
import io.deltafeed.testkit.TestLog;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** With real temporary credentials from MinIO's STS. No {@code storage} entry has keys, unless a test says so. */
@EnabledIf(MinioServer.INSTALLED)
class VendedOnS3Test {
    private static final Duration SHORT = Duration.ofSeconds(4);

    @AutoClose
    static MinioSessions sessions;

    static String storage;

    @AutoClose
    final Lakes lakes = new Lakes();

    final FakeCatalog catalog = lakes.catalog;
    final List<FakeCatalog.Credentials> vended = new CopyOnWriteArrayList<>();

    @TempDir
    Path folder;

    @BeforeAll
    static void start(@TempDir Path data) throws Exception {
        sessions = new MinioSessions(data);
        storage = "storage: [{prefix: 's3://', endpoint: '" + sessions.minio().endpoint() + "'}]";
    }

    private String register(String name) {
        String location =
                sessions.minio().upload(TestLog.create(folder.resolve(name)).root(), UUID.randomUUID() + "/" + name);
        catalog.register(name, location);
        return location;
    }

    private void vendFor(Duration lifetime) {
        catalog.vendor = table -> {
            vended.add(sessions.vend(table.location, lifetime));
            return vended.get(vended.size() - 1);
        };
    }

    static HttpResponse<String> get(String url) {
        return HttpClient.newHttpClient()
                .sendAsync(HttpRequest.newBuilder(URI.create(url)).build(), HttpResponse.BodyHandlers.ofString())
                .join();
    }

    static Location firstCommit(DeltaTable table) {
        return table.files().resolve("_delta_log/00000000000000000000.json");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void theTableIsReadWithoutAFailureWhileCredentialsEnd(boolean newer) {
        catalog.hasDeltaApi = newer;
        ManagedTable table = new ManagedTable(ManagedTable.unpack(folder), catalog, "orders")
                .ratifyUpTo(ManagedTable.LATEST_VERSION)
                .publishUpTo(2);
        List<String> expected = events(lakes.open("orders"));
        table.registered().location = sessions.minio().upload(folder.resolve("catalog-managed"), "managed-" + newer);
        vendFor(SHORT);
        DeltaTable log = lakes.open("orders", storage);
        UrlSigner signer = log.files().signer();
        String url = signer.sign(firstCommit(log));
        Instant firstEnd = vended.get(vended.size() - 1).expiration();

        assertThat(get(url).body()).contains("catalogManaged");
        assertThat(signer.expiresAtMillis()).isLessThanOrEqualTo(firstEnd.toEpochMilli());
        long listingsBefore = lakes.lake.calls(StorageCall.LIST);
        do {
            assertThat(events(log)).isEqualTo(expected);
        } while (Instant.now().isBefore(firstEnd.plusSeconds(2)));

        assertThat(get(url).statusCode()).isEqualTo(403);
        assertThat(get(log.files().signer().sign(firstCommit(log))).statusCode())
                .isEqualTo(200);
        assertThat(vended.size())
                .isGreaterThan(2)
                .isLessThan((int) (lakes.lake.calls(StorageCall.LIST) - listingsBefore) / 2);
    }

    @Test
    void credentialsThatEndWithoutNoticeAreReplacedAtTheRefusal() {
        register("orders");
        catalog.vendor = table -> {
            vended.add(sessions.vend(table.location, Duration.ofSeconds(3)));
            return new FakeCatalog.Credentials(vended.get(vended.size() - 1).config(), null);
        };
        DeltaTable log = lakes.open("orders", storage);

        await().until(() -> log.latestVersion() == 0 && vended.size() == 2);

        assertThat(Instant.now()).isAfterOrEqualTo(vended.get(0).expiration());
    }

    @Test
    void whileTheCatalogIsAwayTheCredentialsServeToTheirEnd() {
        register("orders");
        vendFor(Duration.ofSeconds(6));
        DeltaTable log = lakes.open("orders", storage);
        log.head();
        catalog.fault = call -> new FakeCatalog.Reply(503, "");

        Throwable failure = await().until(() -> catchThrowable(log::head), Objects::nonNull);

        assertThat(Instant.now()).isAfterOrEqualTo(vended.get(0).expiration());
        assertThat(failure).hasFieldOrPropertyWithValue("code", ErrorCode.CATALOG_UNAVAILABLE);
        catalog.fault = call -> null;
        assertThat(log.latestVersion()).isZero();
    }

    @Test
    void eachTableUsesItsOwnCredentialsAndNoOthers() {
        String first = register("a");
        register("b");
        vendFor(Duration.ofHours(1));
        String wrongKeys =
                storage.replace("}]", ", region: " + MinioServer.REGION + ", accessKey: wrong, secretKey: wrong}]");
        Inventory found = lakes.read(
                "discover: {location: 'uc://main.sales', defaults: {auxiliaryLocations: ['" + first
                        + "']}}, tables: [{name: direct, location: '" + first + "'}]",
                wrongKeys);

        for (String name : List.of("a", "b", "a", "b")) {
            assertThat(log(found, name).stateAt(0).metadata().id()).isEqualTo("id-of-" + name);
        }
        assertThat(vended).hasSize(2);
        assertFails(ErrorCode.STORAGE_DENIED, log(found, "direct")::head);
        assertFails(ErrorCode.STORAGE_DENIED, () -> log(found, "b").files().stat(firstCommit(log(found, "a"))));
    }

    @Test
    void ownCredentialsAreUsedOnlyWhereTheFileSaysSo() {
        register("orders");
        String withKeys = storage.replace(
                "}]", ", accessKey: " + S3Server.ACCESS_KEY + ", secretKey: " + S3Server.SECRET_KEY + "}]");

        assertFails(ErrorCode.CATALOG_DENIED, lakes.open("orders", withKeys)::head)
                .contains("gives no credentials", "credentials: own");
        catalog.calls.clear();
        assertThat(lakes.open("orders", withKeys, lakes.unity("credentials: own"))
                        .latestVersion())
                .isZero();
        assertThat(catalog.countCalls("credentials")).isZero();
    }
}
