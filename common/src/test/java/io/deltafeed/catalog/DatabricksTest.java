package io.deltafeed.catalog;

import static io.deltafeed.catalog.Lakes.assertFails;
import static io.deltafeed.catalog.Lakes.log;
import static io.deltafeed.catalog.Lakes.names;
import static io.deltafeed.catalog.Lakes.table;
import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.config.CatalogName;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.remote.HttpClients;
import io.deltafeed.storage.TestClock;
import io.deltafeed.testkit.FakeCatalog;
import io.deltafeed.testkit.FakeCatalog.Reply;
import io.deltafeed.testkit.TestLog;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Where Databricks answers otherwise than the open-source server. */
class DatabricksTest {
    private static final String DISCOVER = "discover: {location: 'uc://main.sales'}";
    private static final CatalogName SALES = new CatalogName(CatalogName.Kind.UNITY, "main", "sales", Optional.empty());
    private static final String ONE_TABLE = "/tables/main.sales.";

    @AutoClose
    final Lakes lakes = new Lakes();

    final FakeCatalog catalog = lakes.catalog;
    final TestClock clock = new TestClock();
    final UnityCatalog client = clientWith("");

    @TempDir
    Path folder;

    private UnityCatalog clientWith(String login) {
        return new UnityCatalog(
                lakes.config("", lakes.unity(login)).catalogs().unity().orElseThrow(), new HttpClients(), clock);
    }

    private FakeCatalog.Table register(String name) {
        return catalog.register(name, "s3://lake/" + name).withPrimaryKey("id");
    }

    private List<FakeCatalog.Table> registerMany(int count) {
        return IntStream.range(0, count).mapToObj(i -> register("t" + i)).toList();
    }

    /** Afterwards the catalog has only the calls of this listing. */
    private Listing list() {
        catalog.calls.clear();
        return client.list(SALES, any -> true);
    }

    private static List<List<String>> keysIn(Listing listing) {
        return listing.tables().stream().map(TableEntry::primaryKey).toList();
    }

    @Test
    void onlyNewAndChangedTablesAreAskedForTheirKeys() {
        List<FakeCatalog.Table> tables = registerMany(10_000);
        assertThat(keysIn(list())).hasSize(10_000).containsOnly(List.of("id"));
        assertThat(catalog.countCalls(ONE_TABLE)).isEqualTo(10_000);

        assertThat(keysIn(list())).hasSize(10_000).containsOnly(List.of("id"));
        assertThat(catalog.calls).hasSize(10_000 / 50 + 1);

        tables.get(0).withPrimaryKey("day", "id");
        register("a");
        register("t1").withPrimaryKey("other").updatedAtMillis = tables.get(1).updatedAtMillis;
        assertThat(keysIn(list())).startsWith(List.of("id"), List.of("day", "id"), List.of("other"));
        assertThat(catalog.countCalls(ONE_TABLE)).isEqualTo(3);
    }

    @Test
    void aTableThatIsNotWantedIsNeitherAskedAboutNorForgotten() {
        registerMany(3);
        client.list(SALES, "t1"::equals);
        client.list(SALES, "t2"::equals);
        client.list(SALES, "t1"::equals);

        assertThat(catalog.countCalls(ONE_TABLE)).isEqualTo(2);
    }

    @Test
    void aKeyThatChangesUnannouncedIsFoundByRechecksThatTakeTurns() {
        List<FakeCatalog.Table> tables = registerMany(30);
        list();
        tables.forEach(table -> table.primaryKey = List.of("other"));
        clock.advance(Duration.ofMinutes(61));

        list();
        assertThat(catalog.countCalls(ONE_TABLE)).isEqualTo(20);
        assertThat(keysIn(list())).containsOnly(List.of("other"));
        assertThat(catalog.countCalls(ONE_TABLE)).isEqualTo(10);
    }

    @Test
    void aListingThatMeetsARateLimitGoesOnWhereItWas() {
        registerMany(100);
        AtomicInteger allowed = new AtomicInteger(60);
        catalog.fault =
                call -> call.path().contains(ONE_TABLE) && allowed.getAndDecrement() <= 0 ? new Reply(429, "") : null;
        assertFails(ErrorCode.CATALOG_UNAVAILABLE, this::list);
        assertThat(catalog.countCalls(ONE_TABLE)).isLessThan(80);

        catalog.fault = call -> null;
        assertThat(keysIn(list())).hasSize(100).containsOnly(List.of("id"));
        assertThat(catalog.countCalls(ONE_TABLE)).isEqualTo(40);
    }

    @Test
    void aTableThatCannotBeAskedAboutHoldsUpNoOtherAndNeverComesWithoutItsKey() {
        FakeCatalog.Table known = register("known");
        register("replaced");
        list();
        known.withPrimaryKey("other");
        List.of("new", "replaced", "denied", "dropped", "fine").forEach(this::register);
        Map<String, Reply> faults = Map.of(
                "known", new Reply(500, ""),
                "new", new Reply(500, ""),
                "replaced", new Reply(500, ""),
                "denied", new Reply(403, Map.of("error_code", "PERMISSION_DENIED")),
                "dropped", new Reply(404, Map.of("error_code", "TABLE_DOES_NOT_EXIST")));
        catalog.fault = call -> faults.get(call.path().replaceFirst(".*\\.", ""));

        Listing listing = list();
        assertThat(listing.tables()).extracting(TableEntry::name).containsExactly("fine", "known");
        assertThat(keysIn(listing)).containsOnly(List.of("id"));
        assertThat(listing.unknown()).containsOnlyKeys("new", "replaced");
        assertThat(listing.refused()).containsOnlyKeys("denied");
        assertThat(lakes.read(DISCOVER).notices())
                .anyMatch(notice -> notice.kind() == Notice.Kind.FAILED
                        && notice.text().startsWith("The table \"new\" cannot be looked into"));

        catalog.fault = call -> null;
        assertThat(keysIn(list())).hasSize(6).containsOnlyOnce(List.of("other"));
    }

    private FakeCatalog.Table registerPipeline(String name, String type) {
        FakeCatalog.Table table =
                catalog.register(name, TestLog.create(folder.resolve(name)).root());
        table.pipelineType = type;
        return table.withPrimaryKey("id");
    }

    @ParameterizedTest
    @ValueSource(strings = {"STREAMING_TABLE", "MATERIALIZED_VIEW"})
    void aPipelinesTableIsReadIfTheCatalogOpensItAndOtherwiseGetsANotice(String type) {
        registerPipeline("open", type);
        registerPipeline("closed", type).capabilities = List.of();
        registerPipeline("unrefreshed", type).isPipelineOpen = false;
        registerPipeline("filtered", type).fields = Map.of("row_filter", Map.of("function_name", "f"));

        Inventory found = lakes.read(DISCOVER);

        assertThat(names(found)).containsExactly("open");
        assertThat(log(found, "open").latestVersion()).isZero();
        assertThat(table(found, "open").keys()).containsExactly("id");
        assertThat(found.notices()).extracting(Notice::kind).containsOnly(Notice.Kind.LEFT_OUT);
        assertThat(found.notices())
                .extracting(Notice::text)
                .satisfiesExactly(
                        text -> assertThat(text).contains("closed", "pipelines.externalMetadata.enabled"),
                        text -> assertThat(text).contains("filtered", "row filter"),
                        text -> assertThat(text).contains("unrefreshed", "pipelines.externalMetadata.enabled"));
        assertThat(lakes.open("open").latestVersion()).isZero();
        assertFails(ErrorCode.CATALOG_DENIED, lakes.open("filtered")::head).contains("row filter");
        assertFails(ErrorCode.CATALOG_DENIED, lakes.open("unrefreshed")::head).contains("does not open to outside");
    }

    @Test
    void aMaterializedViewIsNotReadFromALocationThatTheCatalogDoesNotOfferAsATable() {
        catalog.register("sums", "s3://lake/sums").fields = Map.of("table_type", "MATERIALIZED_VIEW");
        catalog.register("events", "s3://lake/events").fields = Map.of("table_type", "STREAMING_TABLE");

        Listing listing = list();

        assertThat(listing.tables()).extracting(TableEntry::name).containsExactly("events");
        assertThat(listing.refused().get("sums")).contains("is a materialized view");
    }

    static Stream<Reply> refusalsOfAToken() {
        return Stream.of(
                new Reply(403, Map.of("error_code", 403, "message", "Invalid access token. s3cr3t")),
                new Reply(403, Map.of("error_code", "403")),
                new Reply(400, "Invalid Token"),
                new Reply(400, Map.of("error_code", 400, "message", "ExpiredJwtException")));
    }

    private UnityCatalog clientWithSecret() {
        return clientWith("tokenEndpoint: '%s/oidc/v1/token', clientId: '%s', clientSecret: '%s'"
                .formatted(catalog.url(), FakeCatalog.CLIENT_ID, FakeCatalog.CLIENT_SECRET));
    }

    @ParameterizedTest
    @MethodSource("refusalsOfAToken")
    void aRefusedTokenIsRenewedOrNamedAsTheCause(Reply refusal) {
        register("orders");
        catalog.tokenRefusal = refusal;
        UnityCatalog renewing = clientWithSecret();
        renewing.find(SALES.child("orders"));
        catalog.token = "the last one has expired";

        assertThat(renewing.find(SALES.child("orders")).name()).isEqualTo("orders");
        assertThat(catalog.countCalls("/oidc/")).isEqualTo(2);
        assertFails(ErrorCode.CATALOG_DENIED, () -> clientWith("token: s3cr3t").find(SALES.child("orders")))
                .contains("refuses the login", "HTTP " + refusal.status())
                .doesNotContain("Grant", "s3cr3t");
    }

    @Test
    void aMissingGrantCostsNoTokenAndALastingRefusalFew() {
        UnityCatalog renewing = clientWithSecret();
        Runnable find = () -> renewing.find(SALES.child("orders"));
        catalog.fault = call ->
                call.path().contains(ONE_TABLE) ? new Reply(403, Map.of("error_code", "PERMISSION_DENIED")) : null;
        assertFails(ErrorCode.CATALOG_DENIED, find).contains("Grant USE CATALOG");
        assertThat(catalog.countCalls("/oidc/")).isOne();

        catalog.fault = call -> call.path().contains(ONE_TABLE) ? new Reply(403, Map.of("error_code", 403)) : null;
        IntStream.range(0, 5)
                .forEach(i -> assertFails(ErrorCode.CATALOG_DENIED, find).contains("IP access list"));
        assertThat(catalog.countCalls("/oidc/")).isEqualTo(2);
        clock.advance(Duration.ofSeconds(10));
        assertFails(ErrorCode.CATALOG_DENIED, find);
        assertThat(catalog.countCalls("/oidc/")).isEqualTo(3);
    }
}
