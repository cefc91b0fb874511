package io.deltafeed.server;

import static io.deltafeed.server.TestServer.share;
import static io.deltafeed.server.TestServer.table;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.server.PagingTest.Query;
import io.deltafeed.testkit.Corpus;
import io.deltafeed.testkit.S3Server;
import io.deltafeed.testkit.TestLog;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** What the reference server (delta-io/delta-sharing) gets wrong. */
class ReferenceServerFaultsTest {
    private final TestServer server = TestServer.shared();

    @TempDir
    Path folder;

    private Client serve(String corpusTable) {
        return server.serveTables(table(Corpus.unpack(corpusTable, folder)));
    }

    @ParameterizedTest
    @ValueSource(strings = {"deletion-vectors", "column-mapping", "all-types"})
    void theChangeFeedOfATableWithReaderFeaturesIsServed(String name) {
        Client python = serve(name).capable("responseformat=delta;readerfeatures=deletionvectors,columnmapping");

        assertThat(python.changes(name, "startingVersion=0").ids()).isNotEmpty();
    }

    @Test
    void aCommitMissingInsideTheRangeIsAnError() throws IOException {
        Client client = serve("orders");
        Files.delete(new TestLog(folder.resolve("orders")).file(3));

        assertThat(client.changes("orders", "startingVersion=1&endingVersion=5").refusal(400, "COMMIT_MISSING"))
                .contains("version 3");
    }

    @Test
    void pagesOfOneFileLoseNoneAtACommitWithMetadata() {
        TestLog log = TestLog.create(folder.resolve("t"));
        log.append(1);
        log.commit(TestLog.metadata("id-of-t", TestLog.FEED_ON), TestLog.add("a.parquet"), TestLog.add("b.parquet"));
        Query query = Query.changes(
                server.serveTables(table(log.root())), "t", "startingVersion=0&includeHistoricalMetadata=true");

        assertThat(query.paged(() -> 1)).hasSize(4).isEqualTo(query.whole());
    }

    @Test
    void aStartLostToRetentionNamesTheEarliestVersion() {
        assertThat(serve("cleaned-log")
                        .changes("cleaned-log", "startingVersion=1")
                        .invalid())
                .contains("earliest version still readable is 4");
    }

    @Test
    void limitsBelongToTheShareNotToTheCache() {
        Path orders = Corpus.unpack("orders", folder);
        Client client = server.serve("shares:\n" + share("lake", table(orders))
                + share("recent", table("orders", orders, "historyShared: true, startVersion: 4")));

        client.changes("orders", "startingVersion=0").ok();
        assertThat(client.in("recent").changes("orders", "startingVersion=0").invalid())
                .contains("before version 4");
        client.changes("orders", "startingVersion=0").ok();
    }

    @Test
    void inCommitTimestampsAreReported() {
        JsonNode commit = Corpus.answers("in-commit-timestamps").path("commits").get(4);
        JsonNode file = serve("in-commit-timestamps")
                .changes("in-commit-timestamps", "startingVersion=4")
                .files()
                .get(0);

        assertThat(file.path("timestamp").asLong())
                .isEqualTo(commit.path("timestampMs").asLong())
                .isNotEqualTo(commit.required("fileMtimeMs").asLong());
    }

    @Test
    void aCommitsExactTimeGivesThatVersion() {
        Client client = serve("orders");

        assertThat(client.get("orders", "/version?startingTimestamp=2024-01-01T00:03:00Z")
                        .version())
                .isEqualTo(3);
        assertThat(client.get("orders", "/version?startingTimestamp=2024-01-01T00:03:00.001Z")
                        .version())
                .isEqualTo(4);
    }

    @Test
    void aRefreshKeepsItsVersionAfterANewCommit() {
        TestLog log = TestLog.create(folder.resolve("t"));
        log.append(2);
        Client client = server.serveTables(table("t", log.root(), "historyShared: false"));
        Reply first = client.query("t", Map.of("includeRefreshToken", true));
        log.append(2);

        Reply refreshed =
                client.query("t", Map.of("includeRefreshToken", true, "refreshToken", first.endStream("refreshToken")));
        assertThat(refreshed.version()).isEqualTo(1);
        assertThat(refreshed.ids()).isEqualTo(first.ids());
        assertThat(client.query("t", Map.of("refreshToken", refreshed.endStream("refreshToken")))
                        .version())
                .isEqualTo(1);
    }

    @Test
    void urlsPointAtThePublicEndpointElseTheEndpoint() {
        try (S3Server s3 = S3Server.start()) {
            String shares =
                    "shares:\n" + share("lake", table("t", s3.upload(Corpus.unpack("no-cdf", folder), "t"), ""));
            String outside = "http://localhost:" + s3.endpoint().getPort();
            Map<String, String> storageByBase = Map.of(
                    s3.endpoint().toString(),
                    s3.storageYaml(),
                    outside,
                    s3.storageYaml().replace("region:", "publicEndpoint: '" + outside + "', region:"));

            storageByBase.forEach((base, storage) -> {
                String url = server.serve(storage + shares)
                        .query("t", Map.of())
                        .files()
                        .get(0)
                        .path("url")
                        .asString();
                assertThat(url).startsWith(base + "/");
                assertThat(Client.anonymous().get(url).ok().text()).startsWith("PAR1");
            });
        }
    }

    @Test
    void aTableWithoutAnIdIsListedAndPaged() {
        Client client = serve("partitioned");
        String token = client.query("partitioned", Map.of("maxFiles", 1)).endStream("nextPageToken");

        assertThat(client.get("/shares/lake/all-tables").ok().json().findValuesAsString("name"))
                .containsExactly("partitioned");
        assertThat(client.query("partitioned", Map.of("maxFiles", 1, "pageToken", token))
                        .ids())
                .hasSize(1);
    }

    @Test
    void aLargeResponseStreamsWhileOthersAreAnswered() throws IOException {
        TestLog log = TestLog.create(folder.resolve("t"));
        log.append(Stalled.MANY_FILES);
        Client client = server.serveTables(table(log.root()));

        try (Stalled large = Stalled.get(client, client.path("t", "/changes?startingVersion=0"))) {
            assertThat(client.query("t", Map.of("limitHint", 1)).ids()).hasSize(1);
            assertThat(large.response().headers().firstValue("Transfer-Encoding"))
                    .contains("chunked");
            assertThat(server.metric("deltafeed_responses_active")).isPositive();
            assertThat(new String(large.response().body().readAllBytes(), US_ASCII).lines())
                    .hasSize(2 + Stalled.MANY_FILES);
        }
    }
}
