package io.deltafeed.server;

import static io.deltafeed.server.TestServer.share;
import static io.deltafeed.server.TestServer.table;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.deltafeed.config.Config;
import io.deltafeed.core.Json;
import io.deltafeed.testkit.PeopleTable;
import io.deltafeed.testkit.RandomTable;
import io.deltafeed.testkit.ShiftingTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

class RowCursorTest {
    private static final String ROWS = "historyShared: true, accessModes: [rows]";

    private final TestServer server = TestServer.shared();

    @TempDir
    Path folder;

    private Client serve(String settings) {
        return server.serveTables(table("t", folder.resolve("t"), settings));
    }

    private RandomTable create(String name, int seed, int commits) {
        RandomTable table = new RandomTable(folder.resolve(name), seed);
        IntStream.range(0, commits).forEach(i -> table.append(2));
        return table;
    }

    /** The path is a link that changes in one step, so that no look finds it empty. */
    private void pointAt(RandomTable table) throws IOException {
        Files.move(
                Files.createSymbolicLink(folder.resolve("draft"), table.root()),
                folder.resolve("t"),
                StandardCopyOption.ATOMIC_MOVE);
    }

    @ParameterizedTest
    @ValueSource(strings = {"snapshot=true", "startingVersion=0", "startingVersion=0&feed=files"})
    void cursorsAloneGiveEveryEventOnceAtAnyPageSize(String start) {
        RandomTable table = create("t", 1, 2);
        IntStream.range(0, 8).forEach(i -> table.change(8));
        Client client = serve(ROWS + ", keys: id");
        List<JsonNode> expected = new ArrayList<>(client.rows("t", start).events());
        long next = table.latestVersion() + 1;
        Reply page = client.rows("t", start + "&maxRows=1");
        IntStream.range(0, 4).forEach(i -> table.change(8));
        String feed = start.endsWith("files") ? "&feed=files" : "";
        expected.addAll(client.rows("t", "startingVersion=" + next + feed).events());

        List<JsonNode> got = new ArrayList<>();
        for (int size = 1; !page.events().isEmpty(); size++) {
            got.addAll(page.events());
            assertThat(page.cursor()).matches("[\\w-]+");
            page = client.rows("t", "maxRows=" + (1 + size % 4) + "&cursor=" + page.cursor());
        }

        assertThat(got).isEqualTo(expected);
        assertThat(page.end().path("nextVersion").asLong()).isEqualTo(table.latestVersion() + 1);
    }

    @Test
    void unchangedSkipHoldsFromTheNextVersionOn() {
        RandomTable table = new RandomTable(folder.resolve("t"), 1);
        table.append(40);
        table.rewriteAll();
        table.rewriteAll();
        assertThat(serve(ROWS).rows("t", "startingVersion=2&unchanged=skip").invalid())
                .contains("needs keys");
        Client client = serve(ROWS + ", keys: id");

        String inside = client.rows("t", "startingVersion=2&maxRows=10").cursor();

        assertThat(client.rows("t", "feed=auto&unchanged=skip&cursor=" + inside).events())
                .hasSize(30 + table.changesAt(3).size());
    }

    @Test
    void goesWithPageTokensAndAnEnd() {
        create("t", 1, 4);
        Client client = serve(ROWS);
        String query = "endingVersion=3&cursor="
                + client.rows("t", "startingVersion=0&endingVersion=1").cursor();

        Reply first = client.rows("t", query + "&maxRows=3");
        Reply second = client.rows(
                "t", query + "&pageToken=" + first.end().path("nextPageToken").asString());

        assertThat(Stream.concat(first.events().stream(), second.events().stream())
                        .toList())
                .hasSize(4)
                .isEqualTo(client.rows("t", "startingVersion=2&endingVersion=3").events());
        assertThat(client.rows("t", query + "&snapshot=true").invalid()).contains("Give one of");
        assertThat(client.rows("t", "feed=files&cursor=" + first.cursor()).invalid())
                .contains("feed cannot change");
    }

    @Test
    void outlastsTimeAndTheServerThatMadeIt() {
        RandomTable table = create("t", 1, 1);
        String cursor;
        try (QueryService unsigned = QueryService.start(
                Config.parse("port: 0\nshares:\n" + share("lake", table("t", table.root(), ROWS))))) {
            cursor = new Client(unsigned.config().server().endpointUrl(), "any", "lake")
                    .rows("t", "snapshot=true")
                    .cursor();
        }
        table.append(3);
        Client client = serve(ROWS);
        server.advance(Duration.ofDays(5000));

        assertThat(client.rows("t", "cursor=" + cursor).events()).hasSize(3);
    }

    @Test
    void waitsForTheNextCommit() {
        RandomTable table = create("t", 1, 1);
        Client client = serve(ROWS);
        String cursor = client.rows("t", "startingVersion=2&waitSeconds=0").cursor();
        assertThat(client.rows("t", "waitSeconds=1&cursor=" + cursor).cursor()).isEqualTo(cursor);

        CompletableFuture<Reply> waiting = awaitWaiting(client, cursor);
        table.append(3);

        assertThat(waiting.join().events()).hasSize(3);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 6})
    void anotherTableOfAnyLengthIsRefusedAlsoWhileWaiting(int commits) throws IOException {
        pointAt(create("old", 1, 2));
        Client client = serve(ROWS);
        String cursor = client.rows("t", "snapshot=true").cursor();
        CompletableFuture<Reply> waiting = awaitWaiting(client, cursor);

        pointAt(create("new", 2, commits));

        assertThat(waiting.orTimeout(1, TimeUnit.MINUTES).join().refusal(400, "TABLE_REPLACED"))
                .contains("snapshot=true");
        client.rows("t", "cursor=" + cursor).refusal(400, "TABLE_REPLACED");
        client.rows("t", "waitSeconds=200&cursor=" + cursor).refusal(400, "TABLE_REPLACED");
    }

    @Test
    void otherKeysOrAnotherPolicyCallForASnapshotAndNoSecretShows() {
        new PeopleTable(folder.resolve("t"), 1).append(5);
        String policy = ROWS + ", policy: {mask: {ssn: hash}, hashKey: first-key, where: id > 1}";
        String cursor = serve(policy).rows("t", "snapshot=true").cursor();

        assertThat(new String(Base64.getUrlDecoder().decode(cursor), UTF_8))
                .doesNotContain("first-key", "ssn", "id > 1", folder.toString());
        for (String other :
                List.of(ROWS, policy + ", keys: id", policy.replace("first", "second"), policy.replace("> 1", "> 2"))) {
            assertThat(serve(other)
                            .rows("t", "waitSeconds=200&cursor=" + cursor)
                            .refusal(400, "POSITION_UNSAFE"))
                    .contains("snapshot=true");
        }
        assertThat(serve(policy + ", id: other").rows("t", "cursor=" + cursor).events())
                .isEmpty();
    }

    @Test
    void opensNothingThatIsNotShared() {
        create("t", 1, 4);
        Client client = serve(ROWS);
        String afterOne = client.rows("t", "startingVersion=0&endingVersion=1").cursor();
        String inSnapshot =
                client.rows("t", "snapshot=true&endingVersion=1&maxRows=1").cursor();
        String inLater =
                client.rows("t", "snapshot=true&endingVersion=3&maxRows=1").cursor();
        ObjectNode madeUp =
                (ObjectNode) Json.MAPPER.readTree(Base64.getUrlDecoder().decode(inLater));
        madeUp.withObject("/position")
                .set(
                        "snapshot",
                        Json.MAPPER
                                .readTree(Base64.getUrlDecoder().decode(inSnapshot))
                                .at("/position/snapshot"));

        for (String cursor : List.of(afterOne, inSnapshot)) {
            assertThat(serve("accessModes: [rows]")
                            .rows("t", "cursor=" + cursor)
                            .invalid())
                    .contains("history is not shared");
            assertThat(serve(ROWS + ", startVersion: 3")
                            .rows("t", "cursor=" + cursor)
                            .invalid())
                    .contains("the first that is shared");
        }
        String altered = Base64.getUrlEncoder().withoutPadding().encodeToString(Json.MAPPER.writeValueAsBytes(madeUp));
        assertThat(client.rows("t", "cursor=" + altered).invalid()).contains("damaged");
        assertThat(serve(ROWS + ", startVersion: 2")
                        .rows("t", "cursor=" + afterOne)
                        .events())
                .hasSize(6);
    }

    private CompletableFuture<Reply> awaitWaiting(Client client, String cursor) {
        CompletableFuture<Reply> reply = client.getLater(client.path("t", "/rows?waitSeconds=200&cursor=" + cursor));
        await().atMost(Duration.ofMinutes(1)).until(() -> server.metric("deltafeed_requests_waiting") == 1);
        return reply;
    }

    @ParameterizedTest
    @ValueSource(strings = {"rename", "drop", "widen"})
    void aCopyWithKeysDoesNotGoOnPastAVersionThatOutdatesIt(String change) {
        ShiftingTable table = new ShiftingTable(folder.resolve("t"), 1, true);
        table.append(2);
        String keyless = serve(ROWS).rows("t", "snapshot=true").cursor();
        Client client = serve(ROWS + ", keys: id");
        String cursor = client.rows("t", "snapshot=true").cursor();
        table.addColumn("extra");
        // As a long, the key has the same bytes. As a decimal it has not.
        table.widenKey();
        table.append(2);
        cursor = client.rows("t", "cursor=" + cursor).ok().cursor();
        long version = switch (change) {
            case "rename" -> table.rename("extra", "renamed");
            case "drop" -> table.drop("extra");
            default -> table.widenKey();
        };
        table.append(3);

        assertThat(client.rows("t", "cursor=" + cursor).refusal(400, "POSITION_UNSAFE"))
                .contains("Version " + version, "snapshot=true");
        Reply begun = client.rows("t", "maxRows=1&startingVersion=" + version);
        assertThat(client.rows("t", "cursor=" + begun.cursor()).events()).hasSize(2);
        assertThat(serve(ROWS).rows("t", "cursor=" + keyless).events()).hasSize(5);
    }
}
