package io.deltafeed.server;

import static io.deltafeed.server.TestServer.table;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.deltafeed.core.TableName;
import io.deltafeed.server.PagingTest.Query;
import io.deltafeed.storage.Stores;
import io.deltafeed.storage.TableFiles;
import io.deltafeed.testkit.FakeCatalog;
import io.deltafeed.testkit.ManagedTable;
import io.deltafeed.testkit.TestLog;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.commons.io.file.PathUtils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Tables that are discovered, or named in a catalog, over HTTP. */
class LakesTest {
    private static final String TABLES = "/shares/lake/schemas/default/tables";

    private final TestServer server = TestServer.shared();

    @AutoClose
    final FakeCatalog catalog = new FakeCatalog();

    @TempDir
    Path folder;

    @AfterEach
    void stopLooking() {
        server.serveTables();
    }

    private Client serve(String schema, String... top) {
        return server.serve("unityCatalog: {url: '" + catalog.url() + "'}\n" + String.join("\n", top)
                        + "\nshares: [{name: lake, schemas: [{name: default, " + schema + "}]}]")
                .capable(Client.DELTA);
    }

    private static List<String> names(Client client) {
        return client.get(TABLES).ok().json().findValuesAsString("name");
    }

    @Test
    void aTableIsServedFromItsFirstVersionUntilItIsDropped() throws IOException {
        Client client =
                serve("discover: {location: '" + folder + "', intervalSeconds: 1, defaults: {historyShared: true}}");
        assertThat(names(client)).isEmpty();

        TestLog.create(folder.resolve("orders")).append(2);
        await().until(() -> names(client).equals(List.of("orders")));
        assertThat(client.changes("ORDERS", "startingVersion=0").files()).hasSize(2);

        PathUtils.deleteDirectory(folder.resolve("orders"));
        await().until(() -> names(client).isEmpty());
        client.get("orders", "/version").refusal(404, "RESOURCE_DOES_NOT_EXIST");
    }

    @Test
    void aSchemaThatHasNeverBeenListedIsNotEmptyButUnavailable() {
        TestLog.create(folder.resolve("listed"));
        catalog.register("found", TestLog.create(folder.resolve("found")).root());
        catalog.fault = call -> new FakeCatalog.Reply(500, "");
        Client client = serve(
                "discover: {location: 'uc://main.sales', intervalSeconds: 1}, tables: ["
                        + table(folder.resolve("listed")) + "]",
                "recipients: [{name: outsider, bearerToken: other, shares: []}]");

        for (String path : List.of(TABLES, "/shares/lake/all-tables", client.path("found", "/version"))) {
            assertThat(client.get(path).refusal(503, "TEMPORARILY_UNAVAILABLE")).doesNotContain(catalog.url());
            assertThat(client.withToken("other").get(path).status()).isEqualTo(404);
        }
        assertThat(client.get("listed", "/version").version()).isZero();
        assertThat(server.metric("deltafeed_discovery_notices{kind=\"failed\"")).isOne();

        catalog.fault = call -> null;
        await().until(() -> client.get(TABLES).status() == 200);
        assertThat(names(client)).containsExactly("listed", "found");
        assertThat(server.metric("deltafeed_discovery_notices")).isZero();
    }

    @Test
    void aUrlThatAPublisherSignedWorksBeforeTheServersNextScan() throws IOException {
        Client client = serve("discover: {location: '" + folder + "', intervalSeconds: 86400}");
        // The server's first scans must be over, or one of them would find the table.
        assertThat(Client.anonymous().get(signedUrl("absent")).status()).isEqualTo(404);
        Files.writeString(TestLog.create(folder.resolve("late")).root().resolve("data"), "rows");
        assertThat(names(client)).isEmpty();

        assertThat(Client.anonymous().get(signedUrl("late")).ok().text()).isEqualTo("rows");
    }

    private String signedUrl(String table) {
        try (Stores stores = new Stores(server.service().config().storageSettings())) {
            TableFiles files = stores.table(
                    new TableName("lake", "default", table),
                    folder.resolve(table).toString(),
                    List.of());
            return files.signer().sign(files.resolve("data"));
        }
    }

    static Stream<Function<Client, Query>> queries() {
        return Stream.of(
                client -> Query.changes(client, "orders", "startingVersion=0&includeHistoricalMetadata=true"),
                client -> Query.post(client, "orders", Map.of("startingVersion", 0)),
                client -> Query.post(client, "orders", Map.of()));
    }

    @ParameterizedTest
    @MethodSource("queries")
    void commitsThatArePublishedBetweenTwoPagesChangeNothing(Function<Client, Query> queryOf) {
        ManagedTable table = new ManagedTable(ManagedTable.unpack(folder), catalog, "orders")
                .ratifyUpTo(ManagedTable.LATEST_VERSION);
        Query query = queryOf.apply(serve("discover: {location: 'uc://main.sales', defaults: {historyShared: true}}"));
        List<String> staged = query.whole();
        AtomicInteger pages = new AtomicInteger();

        List<String> paged = query.paged(() -> {
            table.publishUpTo(Math.min(3 * pages.getAndIncrement(), ManagedTable.LATEST_VERSION));
            return 1;
        });

        assertThat(pages).hasValueGreaterThan(2);
        assertThat(paged).isEqualTo(staged).isEqualTo(query.whole());
        assertThat(query.apply(Map.of()).lines().get(0).toString())
                .contains("deletionVectors")
                .doesNotContain("catalogManaged");
    }

    @Test
    void aWaitEndsWhenTheCatalogRatifiesAndRowsHaveThePrimaryKey() {
        ManagedTable table = new ManagedTable(ManagedTable.unpack(folder), catalog, "orders").ratifyUpTo(1);
        table.registered().withPrimaryKey("id");
        Client client = serve("tables: ["
                + table("orders", "uc://main.sales.orders", "historyShared: true, accessModes: [rows]") + "]");
        CompletableFuture<Reply> waiting =
                client.getLater(client.path("orders", "/rows?startingVersion=2&waitSeconds=60"));
        await().until(() -> server.metric("deltafeed_requests_waiting") == 1);

        table.ratifyUpTo(2);

        assertThat(waiting.join().events())
                .singleElement()
                .matches(event -> event.at("/before/status").asString().equals("new")
                        && event.at("/after/status").asString().equals("paid"));
    }

    @Test
    void aSilentCatalogGives503AndHoldsUpNoOtherTable() {
        new ManagedTable(ManagedTable.unpack(folder), catalog, "orders");
        Client client = serve("discover: {location: 'uc://main.sales'}, tables: ["
                + table(TestLog.create(folder.resolve("plain")).root()) + "]");
        CompletableFuture<FakeCatalog.Reply> answer = new CompletableFuture<>();
        catalog.calls.clear();
        catalog.fault = call -> answer.join();
        CompletableFuture<Reply> stuck = client.getLater(client.path("orders", "/version"));
        await().until(() -> catalog.countCalls("/delta/") > 0);

        assertThat(client.changes("plain", "startingVersion=0").version()).isZero();

        assertThat(stuck).isNotDone();
        answer.complete(new FakeCatalog.Reply(504, ""));
        stuck.join().refusal(503, "CATALOG_UNAVAILABLE");
    }

    @Test
    void directoryAccessNamesTheFolderAndNotTheCatalogsName() {
        catalog.register("orders", "s3://lake/orders");

        assertThat(serve("discover: {location: 'uc://main.sales', defaults: {historyShared: true, accessModes: [dir]}}")
                        .get(TABLES)
                        .json()
                        .findValuesAsString("location"))
                .containsExactly("s3://lake/orders");
    }
}
