package io.deltafeed.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.broker.EmbeddedBroker;
import io.deltafeed.catalog.Inventory;
import io.deltafeed.catalog.Lake;
import io.deltafeed.config.Config;
import io.deltafeed.config.TableConfig;
import io.deltafeed.core.Feed;
import io.deltafeed.core.Json;
import io.deltafeed.runtime.HeapPlan;
import io.deltafeed.testkit.Corpus;
import io.deltafeed.testkit.DeltafeedProcess;
import io.deltafeed.testkit.DeltafeedProcess.Result;
import io.deltafeed.testkit.FakeCatalog;
import io.deltafeed.testkit.ManagedTable;
import io.deltafeed.testkit.TestLog;
import io.deltafeed.testkit.TrackedTables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The commands, on tables that are discovered or named in a catalog. */
class LakeCommandsTest {
    @AutoClose
    static EmbeddedBroker broker;

    @AutoClose
    final FakeCatalog catalog = new FakeCatalog();

    @TempDir
    Path folder;

    private Path lake;
    private Path file;

    @BeforeAll
    static void startKafka(@TempDir Path data) {
        broker = EmbeddedBroker.start(data);
    }

    @BeforeEach
    void choosePlaces() {
        lake = folder.resolve("lake");
        file = folder.resolve("deltafeed.yaml");
    }

    private Result run(Object... args) {
        return Commands.run(
                Stream.concat(Stream.of(args), Stream.of("--config", file)).toArray());
    }

    private static Result succeeding(Result result) {
        assertThat(result.status()).as(result.toString()).isZero();
        return result;
    }

    private Inventory inventory() {
        try (Lake lake = new Lake(HeapPlan.forReading())) {
            return lake.read(Config.load(file));
        }
    }

    private void registerOrders() {
        new ManagedTable(ManagedTable.unpack(folder), catalog, "orders")
                .ratifyUpTo(ManagedTable.LATEST_VERSION)
                .publishUpTo(3)
                .registered()
                .withPrimaryKey("id");
    }

    @Test
    void initDiscoverGivesEachTableWhatInitWouldAndFindsLaterOnes() throws IOException {
        List.of("orders", "cdf-toggled", "no-cdf").forEach(name -> Corpus.unpack(name, lake));
        TrackedTables.unpack("tracked-vectors", lake.resolve("eu.db"));
        List.of("a b", "a_b", "Twin", "twin", "x: #y").forEach(name -> TestLog.create(lake.resolve(name)));
        succeeding(run("init", lake, "--kafka", "127.0.0.1:9092", "--keys", "id,customer"));
        Map<String, List<Object>> listed = settingsByLocation();
        Files.delete(file);

        succeeding(run("init", lake, "--kafka", "127.0.0.1:9092", "--keys", "id,customer", "--discover"));

        assertThat(settingsByLocation()).hasSize(9).isEqualTo(listed);
        assertThat(inventory().notices()).isEmpty();
        TestLog.create(lake.resolve("eu.db/later"));
        assertThat(inventory().config().table("lake.eu.later"))
                .hasValueSatisfying(table -> assertThat(table.publish()).isPresent());
    }

    @Test
    void initDiscoverKeysLaterTablesThoughOneTableLacksTheKeys() {
        Corpus.unpack("orders", lake);
        TestLog.create(lake.resolve("unkeyed"));

        assertThat(succeeding(run(
                                "init", lake, "--discover", "--kafka", broker.bootstrapServers(), "--keys", "customer"))
                        .out())
                .contains("Later tables are keyed by customer", "'keys: []'");
        TestLog.create(lake.resolve("later"));

        assertThat(inventory().config().tables())
                .map(table -> table.name().table()
                        + table.keys()
                        + table.publish().orElseThrow().rows().orElseThrow().keys())
                .containsExactly("later[customer][customer]", "orders[customer][customer]", "unkeyed[][]");
        assertThat(run("check").out().lines().filter(line -> line.startsWith("FAIL")))
                .singleElement()
                .asString()
                .contains("later", "The key column 'customer' is not among");
    }

    @Test
    void initDiscoverByRowIdsGivesEachTableWhatInitWould() throws IOException {
        List.of("orders", "cdf-toggled", "no-cdf").forEach(name -> Corpus.unpack(name, lake));
        TrackedTables.unpack("tracked-vectors", lake);
        succeeding(run("init", lake, "--kafka", "127.0.0.1:9092", "--keys", "_row_id"));
        Map<String, List<Object>> listed = settingsByLocation();
        Files.delete(file);

        succeeding(run("init", lake, "--kafka", "127.0.0.1:9092", "--keys", "_row_id", "--discover"));

        assertThat(settingsByLocation()).isEqualTo(listed);
        TestLog.create(lake.resolve("later"));
        assertThat(settingsByLocation().get(lake + "/later")).contains(List.of("_row_id"), Feed.AUTO);
    }

    private Map<String, List<Object>> settingsByLocation() {
        return inventory().config().tables().stream()
                .collect(Collectors.toMap(
                        TableConfig::location,
                        table -> List.of(
                                table.keys(),
                                table.accessModes(),
                                table.historyShared(),
                                table.publish().orElseThrow().from(),
                                table.publish().orElseThrow().feed())));
    }

    @Test
    void initDiscoverTakesAnEmptyFolderButNeitherAnAbsentOneNorATable() throws IOException {
        assertThat(run("init", lake, "--discover").err()).contains("no Delta table");
        assertThat(run("init", TestLog.create(folder.resolve("t")).root(), "--discover")
                        .err())
                .contains("is one table");
        assertThat(file).doesNotExist();

        succeeding(run("init", Files.createDirectory(lake), "--discover", "--keys", "id"));

        assertThat(succeeding(run("check", "--all")).out()).contains("No table has been found");
        TestLog.create(lake.resolve("first"));
        assertThat(inventory().config().tables())
                .singleElement()
                .matches(table -> table.keys().equals(List.of("id")));
    }

    @Test
    void theManualsWayLeadsFromACatalogsAddressToKafka() throws IOException {
        registerOrders();
        catalog.register("recent", "").fields = Map.of("table_type", "VIEW");
        catalog.token = "the-token";
        DeltafeedProcess.Launcher deltafeed = DeltafeedProcess.in(folder).env("UC_TOKEN", "the-token");
        List<String> commands = Pattern.compile("(?m)^\\$ deltafeed (.*)")
                .matcher(Files.readString(Path.of("../docs/unity-catalog.md")))
                .results()
                .map(line -> line.group(1)
                        .replace("https://uc.example.com", catalog.url())
                        .replace("localhost:9092", broker.bootstrapServers()))
                .toList();

        List<String> outputs = commands.stream()
                .map(command -> succeeding(deltafeed.run(command.split(" "))).out())
                .toList();

        assertThat(commands)
                .map(command -> command.split(" ", 2)[0])
                .containsExactly("init", "check", "publish", "tail");
        assertThat(outputs.get(0))
                .contains("lake.sales.orders: version 5, change feed on, at uc://main.sales.orders; keyed by id")
                .doesNotContain("recent");
        assertThat(outputs.get(3).lines().filter(line -> line.contains("paid")))
                .singleElement()
                .asString()
                .contains("new");
        assertThat(file).content().contains("${UC_TOKEN}").doesNotContain("the-token");
    }

    @Test
    void changesTakesANameInACatalogFromAnOptionOrFromTheFile() throws IOException {
        registerOrders();

        Result direct = succeeding(Commands.run(
                "changes", "uc://main.sales.orders", "--catalog", catalog.url(), "--from", "2", "--to", "2"));

        assertThat(direct.out().lines())
                .singleElement()
                .asString()
                .contains("\"op\":\"u\"", "\"new\"", "\"paid\"", "\"table\":\"lake.sales.orders\"");
        succeeding(run("init", "uc://main.sales.orders", "--catalog", catalog.url()));
        for (String name : List.of("orders", "UC://`main`.sales.orders/")) {
            assertThat(succeeding(run("changes", name, "--from", "0")).out().lines())
                    .hasSize(6);
        }
        assertThat(Commands.run("changes", "uc://main.sales.orders"))
                .matches(result -> result.status() == 2 && result.err().contains("--catalog"));
        assertThat(run("changes", "uc://main.sales").err()).contains("uc://catalog.schema.table");
        assertThat(run("changes", "uc://main.sales.nothing").err()).contains("does not have uc://main.sales.nothing");
    }

    @Test
    void aDiscoveredTableIsKnownToEachCommandWithItsPolicy() throws IOException {
        List.of("orders", "rs-orders").forEach(name -> Corpus.unpack(name, lake));
        TestLog.create(lake.resolve("a b"));
        Files.writeString(file, """
                kafka: {bootstrap.servers: '%s'}
                publisher: {name: found}
                shares:
                - name: s
                  schemas:
                  - name: d
                    discover: {location: lake, defaults: {publish: {urls: location, rows: {}}}}
                    tables:
                    - {name: orders, policy: {exclude: [customer]}}
                    - {name: alias, location: lake/rs-orders, policy: {exclude: [id]}}
                """.formatted(broker.bootstrapServers()));

        assertThat(succeeding(run("changes", "orders", "--from", "0")).out())
                .contains("\"id\"")
                .doesNotContain("customer");
        assertThat(succeeding(run("check", "--all")).out())
                .contains(
                        "2 tables (2 shared, 1 published)",
                        "warn  s.d: The table \"a b\" is left out",
                        "The table \"rs-orders\" is left out. It is the table of s.d.alias");
        assertThat(succeeding(run("status")).out()).contains("s.d.orders", "\"a b\" is left out");
        assertThat(succeeding(run("checkpoint", "show", "orders")).out()).contains("s.d.orders has no checkpoint");
        assertThat(run("changes", "a b").err()).contains("is left out");

        Files.move(lake, folder.resolve("unmounted"));
        for (Result result : List.of(
                run("check"),
                run("status"),
                run("status", "--json"),
                run("checkpoint", "show"),
                run("tail", "orders"),
                run("changes", "orders"))) {
            assertThat(result.status()).as(result.toString()).isOne();
            assertThat(result.out() + result.err()).contains("cannot be listed");
        }
    }

    @Test
    void aRecipientWithOidcGetsAVersionTwoProfileAndCheckTriesItsIssuer() throws IOException {
        String issuer = catalog.url() + "/realm";
        catalog.fault = call -> new FakeCatalog.Reply(
                200,
                Map.of(
                        "issuer",
                        issuer,
                        "token_endpoint",
                        issuer + "/token",
                        "jwks_uri",
                        issuer + "/keys",
                        "keys",
                        List.of(Map.of("kty", "oct", "k", "c2VjcmV0"))));
        Files.writeString(
                file,
                "recipients: [{name: acme, shares: [], bearerToken: spare, oidc: {issuer: '" + issuer
                        + "', audience: a, subject: app, scope: read}}]");

        Result profile = succeeding(DeltafeedProcess.in(folder)
                .env("DELTAFEED_CLIENT_SECRET", "its \"secret\"\n")
                .run("profile", "acme"));

        assertThat(Json.MAPPER.readTree(profile.out()))
                .isEqualTo(Json.MAPPER.valueToTree(Map.of(
                        "shareCredentialsVersion",
                        2,
                        "type",
                        "oauth_client_credentials",
                        "endpoint",
                        "http://127.0.0.1:8080/delta-sharing",
                        "tokenEndpoint",
                        issuer + "/token",
                        "clientId",
                        "app",
                        "clientSecret",
                        "its \"secret\"",
                        "scope",
                        "read")));
        assertThat(succeeding(run("profile")))
                .matches(result ->
                        result.out().contains("REPLACE_WITH") && result.err().contains("REPLACE_WITH"));
        assertThat(succeeding(run("profile", "--bearer-token")).out()).contains("\"spare\"");
        assertThat(run("check").out())
                .contains("FAIL  issuer " + issuer + ": It has no public key")
                .doesNotContain("has expired");
    }
}
