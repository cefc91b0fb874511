package io.deltafeed.server;

import static io.deltafeed.server.TestServer.share;
import static io.deltafeed.server.TestServer.table;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.deltafeed.config.BearerToken;
import io.deltafeed.config.Config;
import io.deltafeed.core.Json;
import io.deltafeed.testkit.Corpus;
import io.deltafeed.testkit.LogLines;
import io.deltafeed.testkit.TestLog;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.node.ObjectNode;

/** A recipient gets nothing outside its grants. */
class AccessTest {
    private static final List<Function<Client, Reply>> EVERY_ROUTE_OF_A_SHARE = List.of(
            client -> client.get("/shares/" + client.share()),
            client -> client.get("/shares/" + client.share() + "/schemas"),
            client -> client.get("/shares/" + client.share() + "/all-tables"),
            client -> client.get("/shares/" + client.share() + "/schemas/default/tables"),
            client -> client.get("/shares/" + client.share() + "/schemas/nothing/tables"),
            client -> client.head(client.path("orders", "")),
            client -> client.get("orders", "/version"),
            client -> client.get("nothing", "/version"),
            client -> client.get("orders", "/metadata"),
            client -> client.changes("orders", "startingVersion=malformed"),
            client -> client.query("orders", Map.of()),
            client -> client.post(client.path("orders", "/temporary-table-credentials"), "{}"));

    private static String shares;

    private final TestServer server = TestServer.shared();
    private Client owner;
    private Client acme;

    @BeforeAll
    static void unpack(@TempDir Path folder) {
        Path orders = Corpus.unpack("orders", folder);
        shares = "shares:\n" + share("lake", table(orders))
                + share(
                        "recent",
                        table("orders", orders, "historyShared: true, startVersion: 4"),
                        table("future", orders, "historyShared: true, startVersion: 50"));
    }

    @BeforeEach
    void serve() {
        owner = server.serve(shares
                + """
                metrics: {bearerToken: scraper}
                recipients:
                - name: acme
                  shares: [recent]
                  tokens:
                  - {name: laptop, bearerToken: acme-old, expirationTime: %s}
                  - {bearerTokenSha256: %s}
                """.formatted(
                                Instant.now().plus(Duration.ofDays(1)),
                                BearerToken.hash("acme-new").value()));
        acme = owner.withToken("acme-new").in("recent");
    }

    @Test
    void everyRouteNeedsAToken() {
        Client none = new Client(owner.endpoint(), "lake", Map.of());
        for (Client client : List.of(
                none,
                none.withToken("wrong"),
                none.withToken("scraper"),
                none.withToken(BearerToken.hash("acme-new").value()),
                none.with("Authorization", TestServer.TOKEN))) {
            assertThat(client.get("/shares").header("WWW-Authenticate")).isEqualTo("Bearer");
            assertThat(EVERY_ROUTE_OF_A_SHARE)
                    .allMatch(route -> route.apply(client).status() == 401);
        }
        none.with("Authorization", "bearer  acme-new").get("/shares").ok();
    }

    @Test
    void tokensOverlapUntilTheOldOneExpires() {
        acme.withToken("acme-old").get("/shares").ok();
        server.advance(Duration.ofDays(2));

        assertThat(acme.withToken("acme-old").get("/shares").refusal(401, "UNAUTHENTICATED"))
                .contains("expired");
        acme.get("/shares").ok();
    }

    @Test
    void anUngrantedShareLooksLikeNone() {
        assertThat(acme.get("/shares").json().findValuesAsString("name")).containsExactly("recent");
        for (Function<Client, Reply> route : EVERY_ROUTE_OF_A_SHARE) {
            Reply ungranted = route.apply(acme.in("lake"));
            Reply unknown = route.apply(acme.in("pond"));

            assertThat(ungranted.status()).isEqualTo(404).isEqualTo(unknown.status());
            assertThat(ungranted.text()).isEqualTo(unknown.text().replace("pond", "lake"));
        }
    }

    @Test
    void nothingBeforeTheStartVersionIsServedOrDescribed() {
        List<Reply> replies = List.of(
                acme.changes("orders", "startingVersion=3"),
                acme.changes("orders", "startingVersion=3&waitSeconds=1"),
                acme.changes("orders", "startingTimestamp=2020-01-01"),
                acme.changes("orders", "startingTimestamp=2024-01-01T00:03:00Z"),
                acme.get("orders", "/version?startingTimestamp=2024-01-01T00:01:00Z"),
                acme.get("orders", "/metadata?version=3"),
                acme.get("orders", "/metadata?timestamp=2024-01-01T00:03:59Z"),
                acme.query("orders", Map.of("version", 0)),
                acme.query("orders", Map.of("timestamp", "2020-01-01")),
                acme.query("orders", Map.of("timestamp", "2024-01-01T00:03:59Z")),
                acme.query("orders", Map.of("startingVersion", 3)));

        assertThat(replies)
                .extracting(Reply::invalid)
                .containsOnly("recent.default.orders: That is before version 4, the first that is shared.");
        assertThat(acme.changes("orders", "startingTimestamp=2024-01-01T00:04:00Z")
                        .version())
                .isEqualTo(4);
    }

    @Test
    void aTableThatHasNotReachedItsStartVersionShowsNothing() {
        assertThat(List.of(
                        acme.query("future", Map.of()),
                        acme.get("future", "/version"),
                        acme.get("future", "/metadata"),
                        acme.changes("future", "startingVersion=50"),
                        acme.query("future", Map.of("version", 50))))
                .extracting(Reply::invalid)
                .noneMatch(message -> message.contains("11"));
    }

    @Test
    void anotherSharesTokensOpenNothing() {
        String page = owner.changes("orders", "startingVersion=4&maxFiles=1").endStream("nextPageToken");
        String refresh =
                owner.query("orders", Map.of("includeRefreshToken", true)).endStream("refreshToken");
        String listing =
                owner.get("/shares?maxResults=0").json().path("nextPageToken").asString();

        assertThat(acme.changes("orders", "startingVersion=4&pageToken=" + page).invalid())
                .contains("does not belong");
        assertThat(acme.in("lake")
                        .changes("orders", "startingVersion=4&pageToken=" + page)
                        .status())
                .isEqualTo(404);
        assertThat(acme.query("orders", Map.of("refreshToken", refresh)).invalid())
                .contains("does not belong");
        assertThat(acme.get("/shares?pageToken=" + listing).invalid()).contains("does not belong");
    }

    @Test
    void aReloadRevokesAtOnceButNeverOpens() {
        String page = owner.in("recent")
                .changes("orders", "startingVersion=6&maxFiles=1")
                .endStream("nextPageToken");
        server.serve(shares.replace("startVersion: 4", "startVersion: 5"));

        assertThat(acme.get("/shares").status()).isEqualTo(401);
        assertThat(page).isNotNull();
        assertThat(owner.in("recent")
                        .changes("orders", "startingVersion=6&pageToken=" + page)
                        .invalid())
                .contains("does not belong");
        assertThatThrownBy(() -> server.service().reload(Config.parse(shares)))
                .hasMessageContaining("anyone could read");
        assertThat(acme.get("/shares").status()).isEqualTo(401);
    }

    @Test
    void metricsAreClosedToRecipientsAndHealthIsOpen() {
        String actuator = server.service().config().server().listenerUrl() + "/actuator";
        owner.get("orders", "/version").ok();

        for (String path : List.of("/prometheus", "/%70rometheus", "/prometheus;x")) {
            assertThat(Client.anonymous().get(actuator + path).status()).isEqualTo(401);
            assertThat(acme.get(actuator + path).status()).isEqualTo(403);
        }
        assertThat(Client.anonymous().get(actuator + "/health/../prometheus").status())
                .isEqualTo(404);
        await().until(() -> acme.withToken("scraper")
                .get(actuator + "/prometheus")
                .ok()
                .text()
                .contains("table=\"lake.default.orders\""));
        assertThat(Client.anonymous().get(actuator + "/health").ok().text()).isEqualTo("{\"status\":\"UP\"}");
        assertThat(owner.get(actuator + "/env").status()).isEqualTo(404);
    }

    @Test
    void eachRequestHasOneAuditLineWithoutSecrets() {
        try (LogLines log = new LogLines()) {
            Reply reply = acme.changes("orders", "startingVersion=4&endingVersion=6");
            String url = reply.files().get(0).path("url").asString();
            Client.anonymous().get(url).ok();
            acme.withToken("acme-typo").get("/shares/x%0Ay");
            await().until(() -> log.containing("/changes").size()
                            + log.containing("/files/").size()
                            + log.containing("x%0Ay").size()
                    == 3);

            ObjectNode line =
                    (ObjectNode) Json.MAPPER.readTree(log.containing("/changes").get(0));
            assertThat(line.retain("recipient", "table", "versions", "status", "outcome", "files"))
                    .hasToString("""
                            {"recipient":"acme","table":"recent.default.orders","versions":"4-6",\
                            "status":200,"outcome":"OK","files":%d}""".formatted(reply.files().size()));
            assertThat(log.containing("x%0Ay").get(0)).contains("\"outcome\":\"UNAUTHENTICATED\"");
            assertThat(log.containing("acme-")).isEmpty();
            assertThat(log.containing(url.substring(url.indexOf("sig=") + 4))).isEmpty();
        }
    }

    @Test
    void theAuditLogTellsARecipientsTokensApart() {
        try (LogLines log = new LogLines()) {
            acme.withToken("acme-old").get("/shares/recent").ok();
            acme.get("/shares/recent/schemas").ok();

            await().untilAsserted(() -> assertThat(log.containing("/shares/recent"))
                    .anyMatch(line -> line.contains("\"token\":\"laptop\"") && line.endsWith("/recent\"}"))
                    .anyMatch(line -> line.contains("\"token\":\"#2\"") && line.endsWith("/schemas\"}")));
        }
    }

    @Test
    void onlyTheLogSaysWhereAnAbsentTableWasLookedFor(@TempDir Path empty) {
        Client client = server.serve("shares:\n" + share("lake", table("absent", empty, "historyShared: true")));
        try (LogLines log = new LogLines()) {
            Reply reply = client.get("absent", "/version");

            assertThat(reply.status()).isEqualTo(404);
            assertThat(reply.text()).doesNotContain(empty.toString());
            assertThat(log.containing("tried is file://" + empty)).hasSize(1);
        }
    }

    @Test
    void aFeedThatWasTurnedOnLateIsRefusedWithTheFirstVersionThatWorks(@TempDir Path folder) {
        TestLog late = new TestLog(folder);
        late.commit(TestLog.protocol(), TestLog.metadata("id", Map.of()));
        late.append(1);
        late.commit(TestLog.metadata("id", TestLog.FEED_ON));
        Client client = server.serve("shares:\n" + share("lake", table("late", folder, "historyShared: true")));

        assertThat(client.changes("late", "startingVersion=0").invalid())
                .contains("It is on from version 2. Start there");
        client.changes("late", "startingVersion=2").ok();
    }
}
