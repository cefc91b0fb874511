package io.deltafeed.catalog;

import static io.deltafeed.catalog.Lakes.assertFails;
import static io.deltafeed.catalog.Lakes.await;
import static io.deltafeed.catalog.Lakes.log;
import static io.deltafeed.catalog.Lakes.names;
import static io.deltafeed.catalog.Lakes.rescan;
import static io.deltafeed.catalog.Lakes.table;
import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.config.CatalogName;
import io.deltafeed.config.Config;
import io.deltafeed.config.TableConfig;
import io.deltafeed.config.UnityCatalogConfig;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.log.Anchor;
import io.deltafeed.log.DeltaTable;
import io.deltafeed.remote.HttpClients;
import io.deltafeed.storage.TestClock;
import io.deltafeed.testkit.FakeCatalog;
import io.deltafeed.testkit.ManagedTable;
import io.deltafeed.testkit.TestLog;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class UnityCatalogTest {
    private static final String DISCOVER = "discover: {location: 'uc://main.sales'}";
    private static final String ORDERS = "tables: [{name: t, location: 'uc://main.sales.orders', %s}]";

    @AutoClose
    final Lakes lakes = new Lakes();

    final FakeCatalog catalog = lakes.catalog;

    @TempDir
    Path folder;

    private FakeCatalog.Table register(String name) {
        return catalog.register(name, TestLog.create(folder.resolve(name)).root());
    }

    @Test
    void aSchemaIsListedPageByPageAndNoTableIsAskedAbout() {
        List<String> all = IntStream.range(1000, 1120).mapToObj(i -> "t" + i).toList();
        all.forEach(name -> catalog.register(name, "s3://lake/" + name));

        assertThat(names(lakes.read(DISCOVER))).isEqualTo(all);
        assertThat(catalog.calls).hasSize(3).allMatch(call -> call.userAgent().matches("deltafeed/\\S+"));
    }

    @Test
    void viewsAndOtherFormatsAreLeftOutOfDiscoveryAndRefusedByName() {
        register("orders");
        register("recent").fields = Map.of("table_type", "VIEW");
        register("sums").fields = Map.of("table_type", "METRIC_VIEW");
        register("raw").fields = Map.of("data_source_format", "CSV");
        register("filtered").fields = Map.of("row_filter", Map.of("function_name", "f"));
        register("masked").fields =
                Map.of("columns", List.of(Map.of("name", "id", "mask", Map.of("function_name", "f"))));

        Inventory found = lakes.read(DISCOVER);

        assertThat(names(found)).containsExactly("orders");
        assertThat(found.notices())
                .hasSize(2)
                .allMatch(notice ->
                        notice.kind() == Notice.Kind.LEFT_OUT && notice.text().contains("row filter or a column mask"));
        assertFails(ErrorCode.TABLE_NOT_FOUND, lakes.open("recent")::head).contains("uc://main.sales.recent is a view");
        assertFails(ErrorCode.TABLE_NOT_FOUND, lakes.open("raw")::head).contains("format \"CSV\"");
        assertFails(ErrorCode.CATALOG_DENIED, lakes.open("masked")::head).contains("column mask");
    }

    @Test
    void aNameStaysTextInTheUrl() {
        catalog.register("a?b#c%2Fé+", TestLog.create(folder).root());

        assertThat(lakes.open("a?b#c%2Fé+").latestVersion()).isZero();
    }

    @Test
    void thePrimaryKeyIsTheDefaultForKeys() {
        register("orders").withPrimaryKey("day", "id");

        TableConfig keyed = table(lakes.read(ORDERS.formatted("publish: {recover: snapshot, rows: {}}")), "t");

        assertThat(keyed.keys()).containsExactly("day", "id");
        assertThat(keyed.publish().orElseThrow().rows().orElseThrow().keys()).containsExactly("day", "id");
        assertThat(table(lakes.read(DISCOVER), "orders").keys()).containsExactly("day", "id");
        assertThat(table(lakes.read(ORDERS.formatted("keys: [id]")), "t").keys())
                .containsExactly("id");
        assertThat(table(lakes.read(ORDERS.formatted("keys: []")), "t").keys()).isEmpty();
        assertFails(
                        ErrorCode.INVALID_CONFIGURATION,
                        log(lakes.read(ORDERS.formatted("policy: {exclude: [day]}")), "t")::head)
                .contains("policy excludes", "primary key: day, id");
    }

    @Test
    void aReloadSeesEachChangeOfATemplateAndNoOther() {
        List<String> settings =
                List.of("", "keys: []", "historyShared: true", "publish: {rows: {}}", "publish: {rows: {keys: []}}");

        assertThat(settings)
                .map(table -> lakes.config(ORDERS.formatted(table)))
                .doesNotHaveDuplicates()
                .isEqualTo(settings.stream()
                        .map(table -> lakes.config(ORDERS.formatted(table), "# A comment"))
                        .toList());
    }

    @Test
    void aTokenIsSentAndNeverShown() {
        register("orders");
        catalog.token = "right";

        assertThat(lakes.open("orders", lakes.unity("token: right")).latestVersion())
                .isZero();
        assertFails(ErrorCode.CATALOG_DENIED, lakes.open("orders", lakes.unity("token: s3cr3t"))::head)
                .contains("refuses the login", "401 UNAUTHENTICATED")
                .doesNotContain("s3cr3t");
    }

    @Test
    void clientCredentialsGetATokenThatIsRenewedBeforeItEndsAndWhenItIsRefused() {
        register("orders");
        catalog.token = "none yet";
        TestClock clock = new TestClock();
        UnityCatalog client = new UnityCatalog(
                lakes.config("", clientLogin(FakeCatalog.CLIENT_SECRET))
                        .catalogs()
                        .unity()
                        .orElseThrow(),
                new HttpClients(),
                clock);
        CatalogName orders = CatalogName.ofTable("uc://main.sales.orders");

        client.find(orders);
        client.find(orders);
        assertThat(catalog.countCalls("/oidc/")).isOne();
        clock.advance(Duration.ofSeconds(3550));
        client.find(orders);
        assertThat(catalog.countCalls("/oidc/")).isEqualTo(2);
        catalog.token = "the last one has been revoked";
        client.find(orders);
        assertThat(catalog.countCalls("/oidc/")).isEqualTo(3);

        assertFails(ErrorCode.CATALOG_DENIED, lakes.open("orders", clientLogin("s3cr3t"))::head)
                .contains("invalid_client", "clientSecret")
                .doesNotContain("s3cr3t");
    }

    private String clientLogin(String secret) {
        return lakes.unity("tokenEndpoint: '%s/oidc/v1/token', clientId: '%s', clientSecret: '%s'"
                .formatted(catalog.url(), FakeCatalog.CLIENT_ID, secret));
    }

    @Test
    void aShortRetryAfterIsWaitedForAndALongOneStopsAllCalls() {
        register("orders");
        UnityCatalog client = new UnityCatalog(
                UnityCatalogConfig.of(catalog.url() + FakeCatalog.API + "/", Optional.empty()),
                new HttpClients(),
                InstantSource.system());
        CatalogName orders = CatalogName.ofTable("uc://main.sales.orders");
        Instant open = Instant.now().plusMillis(900);
        catalog.fault = call ->
                Instant.now().isBefore(open) ? new FakeCatalog.Reply(429, "", Map.of("Retry-After", "1")) : null;

        assertThat(client.find(orders).name()).isEqualTo("orders");
        assertThat(catalog.calls).hasSizeLessThanOrEqualTo(2);

        catalog.calls.clear();
        String inAnHour = DateTimeFormatter.RFC_1123_DATE_TIME.format(
                Instant.now().plusSeconds(3600).atOffset(ZoneOffset.UTC));
        catalog.fault = call -> new FakeCatalog.Reply(503, "", Map.of("Retry-After", inAnHour));
        assertFails(ErrorCode.CATALOG_UNAVAILABLE, () -> client.find(orders)).contains("Retry-After");
        assertFails(ErrorCode.CATALOG_UNAVAILABLE, () -> client.find(orders));
        assertThat(catalog.calls).hasSize(1);
    }

    static Stream<FakeCatalog.Reply> answersThatAreNoListing() {
        return Stream.of(
                new FakeCatalog.Reply(200, "<html>Log in</html>"),
                new FakeCatalog.Reply(200, ""),
                new FakeCatalog.Reply(200, Map.of("status", "ok")),
                new FakeCatalog.Reply(200, Map.of("tables", List.of(), "next_page_token", "for ever")),
                new FakeCatalog.Reply(303, "", Map.of("Location", "/login")),
                new FakeCatalog.Reply(403, Map.of("error_code", "PERMISSION_DENIED")),
                new FakeCatalog.Reply(404, Map.of("error_code", "SCHEMA_NOT_FOUND")),
                new FakeCatalog.Reply(500, ""));
    }

    @ParameterizedTest
    @MethodSource("answersThatAreNoListing")
    void nothingButAListingPassesForAnEmptySchema(FakeCatalog.Reply reply) {
        catalog.fault = call -> reply;

        Inventory found = lakes.read(DISCOVER);

        assertThat(found.isListed("s", "d")).isFalse();
        assertThat(found.notices()).singleElement().extracting(Notice::kind).isEqualTo(Notice.Kind.FAILED);
        assertThat(catalog.countCalls("/login")).isZero();
    }

    @Test
    void aListingThatFailsOnALaterPageChangesNothing() {
        List.of("a", "b", "c").forEach(this::register);
        catalog.pageSize = 2;
        InventoryWatch lake = lakes.watch(DISCOVER);
        catalog.drop("a");
        catalog.calls.clear();
        catalog.fault = call -> catalog.calls.size() % 2 == 0 ? new FakeCatalog.Reply(500, "") : null;

        assertThat(names(rescan(lake))).containsExactly("a", "b", "c");

        catalog.fault = call -> new FakeCatalog.Reply(200, "{}");
        await().until(() ->
                names(lake.inventory()).isEmpty() && lake.inventory().notices().isEmpty());
    }

    @Test
    void aCatalogThatIsAwayIsARetriableFaultAndTakesNoTableThatItHasNamed() {
        register("orders");
        catalog.fault = call -> new FakeCatalog.Reply(502, "");
        InventoryWatch lake = lakes.watch(ORDERS.formatted(""));
        assertFails(ErrorCode.CATALOG_UNAVAILABLE, log(lake.inventory(), "t")::head)
                .contains(catalog.url(), "502");

        catalog.fault = call -> null;
        await().ignoreExceptions().until(() -> log(lake.inventory(), "t").latestVersion() == 0);
        DeltaTable open = log(lake.inventory(), "t");
        catalog.fault = call -> new FakeCatalog.Reply(502, "");
        catalog.calls.clear();
        await().until(() -> catalog.calls.size() > 1);
        assertThat(log(lake.inventory(), "t")).isSameAs(open);

        catalog.fault = call -> null;
        catalog.drop("orders");
        await().untilAsserted(() -> assertFails(ErrorCode.TABLE_NOT_FOUND, log(lake.inventory(), "t")::head));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void anOpenTableNeverFollowsItsNameToAnother(boolean newer) {
        catalog.hasDeltaApi = newer;
        new ManagedTable(ManagedTable.unpack(folder), catalog, "orders").ratifyUpTo(2);
        InventoryWatch lake = lakes.watch("discover: {location: 'uc://main.sales', intervalSeconds: 86400}");
        DeltaTable first = log(lake.inventory(), "orders");
        Anchor position = Anchor.at(first, 2);

        TestLog other = TestLog.create(folder.resolve("other"));
        IntStream.range(0, 3).forEach(other::append);
        new ManagedTable(other.root(), catalog, "orders").ratifyUpTo(3);

        assertFails(ErrorCode.TABLE_REPLACED, first::head)
                .contains("uc://main.sales.orders now points at another table");
        await().ignoreExceptions().until(() -> log(lake.inventory(), "orders").latestVersion() == 3);
        assertFails(ErrorCode.TABLE_REPLACED, () -> position.requireIn(log(lake.inventory(), "orders")));
    }

    @ParameterizedTest
    @ValueSource(ints = {400, 501})
    void aTableThatTheNewerCallsDoNotServeIsAskedForWithTheOlder(int status) {
        new ManagedTable(ManagedTable.unpack(folder), catalog, "orders").ratifyUpTo(2);
        catalog.fault = call -> call.path().contains("/delta/v1/catalogs/")
                ? new FakeCatalog.Reply(
                        status, status == 400 ? Map.of("error", Map.of("type", "UnsupportedTableFormatException")) : "")
                : null;

        assertThat(lakes.open("orders").latestVersion()).isEqualTo(2);
    }

    @Test
    void aCommandAboutOneTableAsksAboutNoOther() {
        List.of("a", "b").forEach(this::register);
        Config config = lakes.config(
                "discover: {location: 'uc://main.sales'}, tables: [{name: a, location: 'uc://main.sales.a'}, {name: b, location: 'uc://main.sales.b'}]");

        assertThat(log(lakes.lake.read(config, "d.B"), "b").latestVersion()).isZero();
        assertThat(catalog.calls).singleElement().matches(call -> call.path().endsWith("main.sales.b"));
    }
}
