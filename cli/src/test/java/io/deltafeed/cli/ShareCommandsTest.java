package io.deltafeed.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.broker.EmbeddedBroker;
import io.deltafeed.config.Config;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.Json;
import io.deltafeed.publisher.admin.PublisherAdmin;
import io.deltafeed.publisher.admin.TopicTail;
import io.deltafeed.server.QueryService;
import io.deltafeed.soak.Deployment;
import io.deltafeed.testkit.Corpus;
import io.deltafeed.testkit.DeltafeedProcess;
import io.deltafeed.testkit.DeltafeedProcess.Result;
import io.deltafeed.testkit.FakeShare;
import io.deltafeed.testkit.LogLines;
import io.deltafeed.testkit.RandomRow;
import io.deltafeed.testkit.RandomTable;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each command, with a partner's profile file in place of a location. */
class ShareCommandsTest {
    private static final String TOKEN = "QZX-the-partners-token";

    @AutoClose
    static EmbeddedBroker broker;

    @TempDir
    Path folder;

    @AutoClose
    QueryService provider;

    @AutoClose
    FakeShare fake;

    RandomTable orders;
    RandomTable latestOnly;
    Path profile;

    @BeforeAll
    static void startKafka(@TempDir Path data) {
        broker = EmbeddedBroker.start(data);
    }

    @BeforeEach
    void share() {
        orders = new RandomTable(folder.resolve("partner/orders"), 1);
        latestOnly = new RandomTable(folder.resolve("partner/latest"), 2);
        Stream.of(orders, latestOnly).forEach(table -> IntStream.range(0, 4).forEach(version -> table.change(20)));
        Corpus.unpack("no-cdf", folder.resolve("partner"));
        provider = QueryService.start(Config.parse("""
                port: 0
                authorization: {bearerToken: %s}
                shares:
                - name: sales
                  schemas:
                  - name: default
                    tables:
                    - {name: orders, location: partner/orders, historyShared: true}
                    - {name: latest, location: partner/latest}
                    - {name: plain, location: partner/no-cdf, historyShared: true}
                """.formatted(TOKEN), folder.resolve("provider.yaml"), Map.of()));
        fake = new FakeShare(URI.create(provider.config().server().endpointUrl().toString()));
        profile = FakeShare.profile(folder.resolve("partner.share"), fake.endpoint(), TOKEN);
    }

    @Test
    void theRecipeGoesFromAProfileFileToATopic() throws IOException {
        String recipe =
                Files.readString(Path.of("../docs/recipes.md")).replaceFirst("(?s).*## Publish a partner's share", "");
        List<String[]> commands = Pattern.compile("(?m)^deltafeed (.*?) *#")
                .matcher(recipe)
                .results()
                .map(command -> command.group(1)
                        .replace("localhost:9092", broker.bootstrapServers())
                        .split(" "))
                .toList();
        assertThat(commands).hasSize(3);
        DeltafeedProcess.Launcher shell = DeltafeedProcess.in(folder);
        assertThat(succeeded(shell.run(commands.get(0))))
                .contains(
                        "lake.default.orders: version 4, change feed on",
                        "lake.default.latest: version 4, history not shared");
        assertThat(succeeded(shell.run(commands.get(1))))
                .contains("warn  lake.default.latest: The share gives no history of the table");

        Path file = folder.resolve("deltafeed.yaml");
        fake.misbehave(1);
        try (DeltafeedProcess publisher = shell.start(commands.get(2)[0], "--port", "0", "--verbose");
                PublisherAdmin admin = new PublisherAdmin(Config.load(file))) {
            awaitCopies(admin);
            fake.expireUrls();
            Stream.of(orders, latestOnly).forEach(table -> IntStream.range(0, 3).forEach(version -> table.change(20)));
            awaitCopies(admin);

            assertThat(recipe).contains("`" + admin.table("orders").rows().topic() + "`");
            assertThat(succeeded(Commands.run("verify", "orders", "plain", "latest", "--config", file)))
                    .doesNotContain("differ");
            assertThat(publisher.terminate().err()).doesNotContain(TOKEN, FakeShare.SIGNATURE, "Unexpected");
        }
    }

    @Test
    void theCommandFollowsAndKeepsItsPlace() throws IOException {
        Path position = folder.resolve("position");
        Files.writeString(folder.resolve("deltafeed.yaml"), "shares: []");
        try (DeltafeedProcess follower = DeltafeedProcess.in(folder)
                .start(
                        "changes",
                        "partner.share#sales.default.orders",
                        "--from",
                        "snapshot",
                        "--follow",
                        "--position-file",
                        "position")) {
            follower.awaitOutput("\"snapshot\":\"last\"");
            orders.append(1);
            follower.awaitOutput("\"version\":5,");
            assertThat(follower.terminate().out()).hasLineCount(orders.rows().size());
        }
        orders.append(2);
        assertThat(succeeded(Commands.run("changes", profile + "#sales.default.orders", "--position-file", position)))
                .hasLineCount(2);
        assertThat(position).content().doesNotContain("http", TOKEN);
    }

    @Test
    void withoutHistoryTheCommandGivesTheSnapshotAndSaysSo() {
        String location = profile + "#sales.default.latest";
        for (String from : List.of("snapshot", "earliest")) {
            assertThat(succeeded(Commands.run("changes", location, "--from", from)))
                    .hasLineCount(latestOnly.rows().size());
        }
        for (String from : List.of("1", "4")) {
            Result refused = Commands.run("changes", location, "--from", from);
            assertThat(refused.status()).isOne();
            assertThat(refused.err()).contains("gives no history", "--from snapshot");
        }
    }

    @Test
    void discoveryFindsTheTablesAndNoNameBecomesAPath() {
        String outside = "x/../../" + folder.getFileName() + "/partner/orders";
        fake.handle((request, usual) -> {
            FakeShare.Reply reply = usual.get();
            return request.target().endsWith("/tables")
                    ? reply.withText("{\"items\": [{\"name\": \"" + outside + "\"}], \"nextPageToken\": \"a b\"}")
                    : request.target().endsWith("pageToken=a%20b")
                            ? FakeShare.Reply.of(200, "{\"items\": [{\"name\": \"orders\"}]}")
                            : reply;
        });
        Path file = folder.resolve("found.yaml");
        assertThat(Commands.run("init", profile, "--discover", "--config", file).err())
                .contains(outside, "no location can hold");
        assertThat(file).content().contains("partner.share#sales.default\"").doesNotContain(outside, TOKEN);
        assertThat(succeeded(Commands.run("check", "--all", "--config", file)))
                .contains("lake.default.orders: a file of the share can be downloaded", "is left out");
    }

    @Test
    void aSharesNameCannotPointAtAnotherProfileFile() {
        fake.handle((request, usual) -> request.target().endsWith("/shares")
                ? FakeShare.Reply.of(200, "{\"items\": [{\"name\": \"x/../other.share#sales\"}]}")
                : FakeShare.Reply.of(200, "{\"items\": [{\"name\": \"default\"}]}"));
        assertThat(Commands.run("init", profile, "--config", folder.resolve("found.yaml"))
                        .err())
                .contains("no location can hold", "was not written");
    }

    @Test
    void initLeavesOutATableOverWhichTheServerFails() {
        fake.handle((request, usual) ->
                request.target().contains("/tables/plain/") ? FakeShare.Reply.of(500, "") : usual.get());
        Path file = folder.resolve("found.yaml");
        assertThat(Commands.run("init", profile, "--config", file).err())
                .contains("Left out " + profile + "#sales.default.plain", "HTTP 500");
        assertThat(file).content().contains("sales.default.orders").doesNotContain("plain");
        assertThat(Commands.run("changes", profile).err()).contains("add #share.schema.table");
    }

    @Test
    void checkWarnsBeforeTheTokenEndsAndFailsAfterIt() throws IOException {
        Path file = Files.writeString(
                folder.resolve("deltafeed.yaml"),
                "shares: [{name: s, schemas: [{name: d, tables: [{name: t, location: 'partner.share#sales.default.orders'}]}]}]");
        assertThat(succeeded(Commands.run("check", "--config", file))).doesNotContain("expire");
        Files.writeString(
                profile,
                Files.readString(profile)
                        .replace("{", "{\"expirationTime\":\"" + Instant.now().plus(Duration.ofDays(3)) + "\","));
        assertThat(succeeded(Commands.run("check", "--config", file)))
                .contains("warn  profile: The token of the share", "expires at");
        FakeShare.profile(profile, fake.endpoint(), "revoked");
        assertThat(Commands.run("check", "--config", file).out())
                .contains("FAIL  s.d.t: SHARE_DENIED", "Ask the share's provider");
    }

    @Test
    void rowsAreServedAndTheProviderStaysUnknown() throws Exception {
        Config relay = Config.parse("""
                port: 0
                shares: [{name: s, schemas: [{name: d, tables: [
                  {name: t, location: 'partner.share#sales.default.orders', historyShared: true, policy: {include: [id]}}]}]}]
                """, folder.resolve("relay.yaml"), Map.of());
        try (QueryService service = QueryService.start(relay);
                LogLines log = new LogLines()) {
            String table = service.config().server().endpointUrl() + "/shares/s/schemas/d/tables/t";
            assertThat(get(table + "/rows?snapshot=true").body())
                    .hasLineCount(orders.rows().size() + 1);
            assertThat(get(table + "/metadata").statusCode()).isEqualTo(200);
            assertThat(get(table + "/changes?startingVersion=0").body()).contains("only as rows");
            orders.append(1);
            assertThat(get(table + "/rows?startingVersion=5&waitSeconds=60").body())
                    .contains("\"version\":5,");

            FakeShare.profile(profile, fake.endpoint(), "revoked");
            HttpResponse<String> refused = get(table + "/rows?startingVersion=1");
            assertThat(refused.statusCode()).isEqualTo(403);
            assertThat(refused.body()).contains("SHARE_DENIED").doesNotContain("partner", "127.0.0.1");
            assertThat(log.text()).contains("refuses the token");
        }
    }

    private void awaitCopies(PublisherAdmin admin) {
        Map.of("orders", orders, "latest", latestOnly)
                .forEach((name, table) -> Deployment.await()
                        .ignoreException(DeltafeedException.class)
                        .untilAsserted(() -> {
                            Map<Long, RandomRow> copy = new HashMap<>();
                            try (TopicTail tail =
                                    admin.tail(admin.table(name).rows().topic(), false)) {
                                for (var records = tail.poll(); records != null; records = tail.poll()) {
                                    records.forEach(record -> copy.compute(
                                            Json.MAPPER
                                                    .readTree(record.key())
                                                    .get("id")
                                                    .asLong(),
                                            (id, old) -> record.value() == null
                                                    ? null
                                                    : RandomRow.parse(Json.MAPPER
                                                            .readTree(record.value())
                                                            .get("after")
                                                            .toString())));
                                }
                            }
                            assertThat(copy).as(name).isEqualTo(table.rows());
                        }));
    }

    private static HttpResponse<String> get(String url) throws IOException, InterruptedException {
        HttpRequest request = HttpRequest.newBuilder(URI.create(url))
                .header("delta-sharing-capabilities", "responseformat=delta;readerfeatures=deletionvectors")
                .build();
        return HttpClient.newHttpClient().send(request, HttpResponse.BodyHandlers.ofString());
    }

    private static String succeeded(Result result) {
        assertThat(result.status()).as(result.toString()).isZero();
        return result.out();
    }
}
