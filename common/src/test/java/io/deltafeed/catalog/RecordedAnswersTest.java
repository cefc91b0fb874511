package io.deltafeed.catalog;

import static io.deltafeed.testkit.ManagedTable.recorded;
import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.config.CatalogName;
import io.deltafeed.config.UnityCatalogConfig;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Json;
import io.deltafeed.core.Secret;
import io.deltafeed.log.DeltaTable;
import io.deltafeed.log.RatifiedCommits;
import io.deltafeed.remote.HttpClients;
import io.deltafeed.storage.StorageEntry;
import io.deltafeed.storage.VendedCredentials;
import io.deltafeed.testkit.FakeCatalog;
import io.deltafeed.testkit.ManagedTable;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** Holds the fake, and the client, to what Unity Catalog 0.6.0 answered. */
class RecordedAnswersTest {
    private static final String DELTA = "/delta/v1/catalogs/main/schemas/sales/tables/";
    private static final CatalogName SALES = new CatalogName(CatalogName.Kind.UNITY, "main", "sales", Optional.empty());
    private static final String ID = recorded("get-table").get("table_id").asString();
    private static final String LOCATION =
            recorded("get-table").get("storage_location").asString();
    private static final RatifiedCommits.Staged LAST = new RatifiedCommits.Staged(
            5, "00000000000000000005.b9a01697-518c-4b7e-965c-118c9c5bd1f4.json", 1308, 1798281414290L);

    @AutoClose
    final FakeCatalog fake = new FakeCatalog();

    final UnityCatalog client = new UnityCatalog(
            UnityCatalogConfig.of(fake.url(), Optional.empty()), new HttpClients(), InstantSource.system());

    @Test
    void theFakeSaysNothingThatTheRealServerDidNot() {
        FakeCatalog.Table external = fake.register("ext", "s3://lake/ext");
        external.id = recorded("load-external").at("/metadata/table-uuid").asString();
        FakeCatalog.Table orders = fake.register("orders", LOCATION);
        orders.id = ID;
        orders.commits = new FakeCatalog.Commits(0, List.of());
        fake.vendor = table -> new FakeCatalog.Credentials(
                table.equals(orders)
                        ? Map.of()
                        : Map.of(
                                "s3.access-key-id",
                                "dummy",
                                "s3.secret-access-key",
                                "dummy",
                                "s3.session-token",
                                "dummy"),
                null);

        assertAgrees("load-orders-v0", "GET", DELTA + "orders", "");
        orders.commits = new FakeCatalog.Commits(
                5, List.of(new FakeCatalog.Staged(5, LAST.fileName(), LAST.size(), LAST.modifiedMillis())));
        assertAgrees("load-managed", "GET", DELTA + "orders", "");
        assertAgrees("load-external", "GET", DELTA + "ext", "");
        assertAgrees("load-missing", "GET", DELTA + "no", "");
        assertAgrees("get-table", "GET", "/tables/main.sales.orders", "");
        assertAgrees("get-missing", "GET", "/tables/main.sales.no", "");
        assertAgrees("credentials-s3", "GET", DELTA + "ext/credentials?operation=READ", "");
        assertAgrees("credentials-local", "GET", DELTA + "orders/credentials?operation=READ", "");
        assertAgrees(
                "old-credentials-s3",
                "POST",
                "/temporary-table-credentials",
                "{\"table_id\": \"" + external.id + "\"}");
        assertAgrees(
                "old-commits",
                "GET",
                "/delta/preview/commits",
                Json.MAPPER.writeValueAsString(Map.of("table_id", ID, "table_uri", LOCATION, "start_version", 0)));
        assertAgrees("list-all", "GET", "/tables?catalog_name=main&schema_name=sales", "");
        fake.pageSize = 1;
        assertAgrees("list-page1", "GET", "/tables?catalog_name=main&schema_name=sales", "");
        assertThat(recorded("config").get("endpoints"))
                .containsAll(ask("GET", "/delta/v1/config", "").get("endpoints"));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void theClientUnderstandsTheRealAnswers(boolean newer) {
        Map<String, String> answers = Map.of(
                "/tables",
                "list-all",
                "/tables/main.sales.orders",
                "get-table",
                "/delta/v1/config",
                "config",
                DELTA + "orders",
                "load-managed",
                DELTA + "ext/credentials",
                "credentials-s3",
                "/delta/preview/commits",
                "old-commits",
                "/temporary-table-credentials",
                "old-credentials-s3");
        fake.fault = call -> {
            String path = call.path().substring(FakeCatalog.API.length());
            return !newer && path.startsWith("/delta/v1")
                    ? new FakeCatalog.Reply(404, "")
                    : new FakeCatalog.Reply(
                            answers.containsKey(path) ? 200 : 404, recorded(answers.getOrDefault(path, "get-missing")));
        };

        List<TableEntry> tables = client.list(SALES, any -> true).tables();
        TableEntry.Registration external = tables.get(0).registration().orElseThrow();
        TableEntry.Registration orders = tables.get(1).registration().orElseThrow();

        assertThat(external.isManaged()).isFalse();
        assertThat(orders).isEqualTo(new TableEntry.Registration(SALES.child("orders"), ID, LOCATION, true));
        assertThat(client.find(SALES.child("orders"))).isEqualTo(tables.get(1));
        assertThat(client.commits(orders)).isEqualTo(new RatifiedCommits(5, List.of(LAST)));
        Secret dummy = new Secret("dummy");
        assertThat(client.credentials(external))
                .isEqualTo(new VendedCredentials(
                        new VendedCredentials.AwsKeys(new StorageEntry.AccessKeys("dummy", dummy, Optional.of(dummy))),
                        Optional.empty()));
        Lakes.assertFails(ErrorCode.TABLE_NOT_FOUND, () -> client.find(SALES.child("no")))
                .contains("uc://main.sales.no");
        assertThat(fake.countCalls("/delta/preview/")).isEqualTo(newer ? 0 : 1);
    }

    @Test
    void eachRecordedStateGivesItsVersions(@TempDir Path folder) {
        try (Lakes lakes = new Lakes()) {
            ManagedTable table = new ManagedTable(ManagedTable.unpack(folder), lakes.catalog, "orders");
            table.registered().id = ID;
            DeltaTable log = lakes.open("orders");
            for (int version = 0; version < ManagedTable.LATEST_VERSION; version++) {
                JsonNode answer = recorded("load-orders-v" + version);
                table.ratifyUpTo(version).publishUpTo(version - 1);
                lakes.catalog.fault =
                        call -> call.path().endsWith(DELTA + "orders") ? new FakeCatalog.Reply(200, answer) : null;

                assertThat(log.latestVersion()).isEqualTo(version);
                assertThat(log.commit(version).timestampMillis())
                        .isEqualTo(
                                answer.at(version == 0 ? "/metadata/last-commit-timestamp-ms" : "/commits/0/timestamp")
                                        .asLong());
            }
        }
    }

    private void assertAgrees(String recording, String method, String path, String body) {
        assertWithin(ask(method, path, body), recorded(recording), recording);
    }

    /** The real answer may have more fields. */
    private static void assertWithin(JsonNode faked, JsonNode real, String place) {
        assertThat(faked.getNodeType()).as(place).isEqualTo(real.getNodeType());
        if (faked.isObject()) {
            faked.forEachEntry((name, value) -> assertWithin(value, real.path(name), place + "/" + name));
        } else if (faked.isArray()) {
            assertThat(faked.size()).as(place).isEqualTo(real.size());
            IntStream.range(0, real.size()).forEach(i -> assertWithin(faked.get(i), real.get(i), place + "/" + i));
        } else {
            assertThat(faked.toString()).as(place).isEqualTo(real.toString());
        }
    }

    private JsonNode ask(String method, String path, String body) {
        HttpRequest request = HttpRequest.newBuilder(URI.create(fake.url() + FakeCatalog.API + path))
                .method(method, HttpRequest.BodyPublishers.ofString(body))
                .build();
        return Json.MAPPER.readTree(HttpClient.newHttpClient()
                .sendAsync(request, HttpResponse.BodyHandlers.ofString())
                .join()
                .body());
    }
}
