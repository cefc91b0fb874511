package io.deltafeed.server;

import static io.deltafeed.server.TestServer.share;
import static io.deltafeed.server.TestServer.table;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.awaitility.Awaitility.await;

import io.deltafeed.testkit.Corpus;
import io.deltafeed.testkit.LogLines;
import io.deltafeed.testkit.PeopleTable;
import io.deltafeed.testkit.RandomTable;
import io.deltafeed.testkit.TestLog;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.util.FileSystemUtils;
import tools.jackson.databind.JsonNode;

class RowsTest {
    private static final String ROWS = "historyShared: true, accessModes: [rows]";

    private final TestServer server = TestServer.shared();

    @TempDir
    Path folder;

    private Client serve(Path table, String settings) {
        return server.serveTables(table("t", table, settings));
    }

    private static Stream<Long> versions(Reply reply) {
        return reply.events().stream()
                .map(event -> event.at("/source/version").asLong())
                .distinct();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4})
    void anyPageSizeGivesTheSameEventsWhetherOrNotTheStreamWasKept(int seed) {
        RandomTable table = new RandomTable(folder, seed);
        IntStream.range(0, 12).forEach(i -> table.change(12));
        String settings = ROWS + (seed % 2 == 0 ? ", keys: id" : "");
        Client client = serve(folder, settings);
        Random random = new Random(seed);

        for (String query :
                List.of("startingVersion=0", "startingVersion=2&feed=files&envelope=flat", "snapshot=true")) {
            Reply whole = client.rows("t", query);
            List<JsonNode> paged = new ArrayList<>();
            JsonNode end = null;
            for (String token = "";
                    token != null;
                    token = end.path("nextPageToken").asString(null)) {
                if (random.nextInt(3) == 0) {
                    // After a reload the server is like another replica.
                    serve(folder, settings);
                }
                int size = 1 + random.nextInt(8);
                Reply page = client.rows("t", query + "&maxRows=" + size + "&pageToken=" + token);
                end = page.end();
                assertThat(page.events()).hasSizeBetween(end.has("nextPageToken") ? size : 1, size);
                paged.addAll(page.events());
            }
            assertThat(paged).isEqualTo(whole.events());
            assertThat(end).isEqualTo(whole.end());
            assertThat(end.path("nextVersion").asLong()).isEqualTo(table.latestVersion() + 1);
        }
    }

    @Test
    void theNextPageDoesNotReadItsVersionAgainAndLaterCommitsDoNotAlterIt() throws IOException {
        PeopleTable people = new PeopleTable(folder, 1);
        people.append(20);
        people.rewriteAll();
        Client client = serve(folder, ROWS + ", keys: id");
        String query = "startingVersion=2&maxRows=15";
        String next = query + "&pageToken="
                + client.rows("t", query).end().path("nextPageToken").asString();

        people.append(1);
        people.vacuum();

        Reply page = client.rows("t", next);
        assertThat(page.events()).hasSize(5);
        assertThat(page.end().path("nextVersion").asLong()).isEqualTo(3);
        client.rows("t", next).refusal(400, "FILE_MISSING");
    }

    @Test
    void aTokenIsVoidForAnotherRequestOtherKeysAnotherPolicyOrAnotherTable() throws IOException {
        Path root = folder.resolve("t");
        new PeopleTable(root, 1).append(5);
        String hashed = ROWS + ", policy: {mask: {ssn: hash}, hashKey: one}";
        Client client = serve(root, hashed);
        String token = "&pageToken="
                + client.rows("t", "startingVersion=0&maxRows=1")
                        .end()
                        .path("nextPageToken")
                        .asString();

        assertThat(client.rows("t", "startingVersion=0" + token).events()).hasSize(4);
        for (String other : List.of(
                "startingVersion=1",
                "snapshot=true",
                "startingVersion=0&envelope=flat",
                "startingVersion=0&feed=files")) {
            assertThat(client.rows("t", other + token).invalid()).contains("does not belong");
        }
        for (String other : List.of(ROWS, hashed + ", keys: id", hashed.replace("one", "two"))) {
            assertThat(serve(root, other).rows("t", "startingVersion=0" + token).invalid())
                    .contains("does not belong");
        }
        serve(root, hashed).rows("t", "startingVersion=0&maxRows=1").ok();
        FileSystemUtils.deleteRecursively(root);
        new PeopleTable(root, 2).append(9);
        client.rows("t", "startingVersion=0" + token).refusal(400, "TABLE_REPLACED");
    }

    @Test
    void rangesAreThoseOfChangesAndTheNextVersionIsAlwaysAStart() {
        Client client = serve(Corpus.unpack("orders", folder), ROWS);

        assertThat(versions(client.rows("t", "startingVersion=2&endingVersion=4")))
                .containsExactly(2L, 3L, 4L);
        Reply byTime = client.rows("t", "startingTimestamp=2024-01-01T00:01:30&endingTimestamp=2024-01-01T00:03:30");
        assertThat(versions(byTime)).containsExactly(2L, 3L);
        assertThat(byTime.version()).isEqualTo(2);
        assertThat(byTime.end().path("nextVersion").asLong()).isEqualTo(4);
        assertThat(client.rows("t", "startingVersion=11&endingVersion=99")
                        .end()
                        .path("nextVersion")
                        .asLong())
                .isEqualTo(12);
        assertThat(client.rows("t", "startingVersion=12").ok().text()).startsWith("{\"end\":{\"nextVersion\":12,");
        Reply snapshot = client.rows("t", "snapshot=TRUE&endingVersion=1");
        assertThat(snapshot.events())
                .extracting(event -> event.at("/source/snapshot").asString())
                .containsExactly("true", "true", "true", "last");
        assertThat(snapshot.end().path("nextVersion").asLong()).isEqualTo(2);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            maxRows=1 | Give one of
            snapshot=false | Give one of
            snapshot=true&startingVersion=1 | Give one of
            cursor=%25%25 | cursor is damaged
            cursor=bnVsbA | cursor is damaged
            cursor=e30 | cursor is damaged
            startingVersion=2&duplicateKeys=some | stop or allow
            startingVersion=13 | after the latest
            startingVersion=12&endingVersion=11 | ends before
            startingVersion=1 | the first that is shared
            startingTimestamp=2020-01-01 | the first that is shared
            snapshot=true&endingVersion=1 | ends before
            startingVersion=2&maxRows=0 | at least 1
            startingVersion=2&envelope=round | debezium or flat
            startingVersion=2&waitSeconds=301 | at most 300
            """)
    void refuses(String query, String cause) {
        assertThat(serve(Corpus.unpack("orders", folder), ROWS + ", startVersion: 2")
                        .rows("t", query)
                        .invalid())
                .contains(cause);
    }

    @Test
    void needsItsAccessModeAGrantAndForAllButTheLatestSnapshotSharedHistory() {
        Path orders = Corpus.unpack("orders", folder);
        Client client = server.serve(
                "recipients: [{name: acme, bearerToken: acme, shares: [other]}]\nshares:\n" + share("other")
                        + share(
                                "lake",
                                table(orders),
                                table("t", orders, "accessModes: [rows]"),
                                table("hidden", orders, ROWS + ", served: false")));

        assertThat(client.rows("orders", "snapshot=true").invalid()).contains("add 'rows' to its accessModes");
        assertThat(client.rows("t", "snapshot=true&waitSeconds=100").events()).isNotEmpty();
        for (String query :
                List.of("startingVersion=11", "startingVersion=12&waitSeconds=0", "snapshot=true&endingVersion=1")) {
            assertThat(client.rows("t", query).invalid()).contains("history is not shared");
        }
        client.rows("hidden", "snapshot=true").refusal(404, "RESOURCE_DOES_NOT_EXIST");
        client.withToken("acme").rows("t", "snapshot=true").refusal(404, "RESOURCE_DOES_NOT_EXIST");
        client.withToken("wrong").rows("t", "snapshot=true").refusal(401, "UNAUTHENTICATED");
    }

    @Test
    void whatTheLogShowsOfALateVersionIsRefusedBeforeTheFirstByte() {
        PeopleTable people = new PeopleTable(folder, 1);
        people.append(2000);
        people.rename("id", "number");
        people.rename("number", "id");
        people.addColumn("_commit_version");
        people.append(1);

        serve(folder, ROWS + ", keys: id").rows("t", "startingVersion=0").refusal(400, "KEY_COLUMN_MISSING");
        serve(folder, ROWS).rows("t", "startingVersion=0&envelope=flat").refusal(400, "SCHEMA_REFUSED");
        Client toggled = serve(Corpus.unpack("cdf-toggled", folder.resolve("other")), ROWS);
        assertThat(toggled.rows("t", "startingVersion=3").invalid()).contains("is off at version", "feed=auto");
        assertThat(toggled.rows("t", "startingVersion=3&feed=auto").events()).isNotEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"identity", "gzip"})
    void aLateFailureBreaksTheConnectionAndIsAStatusForASmallPage(String encoding) throws IOException {
        PeopleTable people = new PeopleTable(folder, 1);
        people.append(3000);
        new TestLog(folder.resolve("draft")).commit(TestLog.add("gone.parquet"));
        Files.move(
                folder.resolve("draft/_delta_log/%020d.json".formatted(0)),
                folder.resolve("_delta_log/%020d.json".formatted(2)));
        Client client = serve(folder, ROWS);

        try (LogLines log = new LogLines();
                Stalled cut = Stalled.get(
                        client.with("Accept-Encoding", encoding), client.path("t", "/rows?startingVersion=0"))) {
            assertThat(cut.response().statusCode()).isEqualTo(200);
            assertThatIOException().isThrownBy(cut.response().body()::readAllBytes);
            await().untilAsserted(() -> assertThat(log.containing("\"rows\":3000"))
                    .singleElement()
                    .asString()
                    .contains("FILE_MISSING", "\"versions\":\"0-2\""));
        }
        String token = client.rows("t", "startingVersion=0&maxRows=3000")
                .end()
                .path("nextPageToken")
                .asString();
        Reply refused = client.with("Accept-Encoding", encoding).rows("t", "startingVersion=0&pageToken=" + token);
        assertThat(refused.refusal(400, "FILE_MISSING")).contains("\"gone.parquet\"");
        assertThat(refused.header("Content-Encoding")).isNull();
    }

    @Test
    void aResponseOutlastsAReloadUnlessThatSharesLess() throws IOException {
        new PeopleTable(folder, 1).append(5000);
        Path commit = new TestLog(folder).file(1);
        for (int version = 2; version < 20; version++) {
            Files.copy(commit, new TestLog(folder).file(version));
        }
        String path = server.client().path("t", "/rows?startingVersion=0");

        try (Stalled unaffected = Stalled.get(serve(folder, ROWS), path)) {
            serve(folder, ROWS + ", id: new");
            assertThat(unaffected.response().body()).asString(UTF_8).contains("{\"end\":{\"nextVersion\":20,");
        }
        for (String less :
                List.of(ROWS + ", policy: {exclude: [ssn]}", "historyShared: true", ROWS + ", served: false")) {
            try (Stalled cut = Stalled.get(serve(folder, ROWS), path)) {
                serve(folder, less);
                assertThatIOException().isThrownBy(cut.response().body()::readAllBytes);
            }
        }
    }

    @Test
    void isInAsciiAndGzippedForWhoeverAcceptsThat() throws IOException {
        new PeopleTable(folder, 1).append(500);
        Client client = serve(folder, ROWS);
        String query = "snapshot=true&envelope=flat";
        Reply plain = client.rows("t", query);
        Reply zipped = client.with("Accept-Encoding", "br, GZIP;q=0.5").rows("t", query);

        assertThat(plain.text()).matches("\\p{ASCII}+").contains("\\u00E9");
        assertThat(zipped.header("Content-Encoding")).isEqualTo("gzip");
        assertThat(zipped.header("Vary")).isEqualToIgnoringCase("Accept-Encoding");
        assertThat(new GZIPInputStream(
                        new ByteArrayInputStream(zipped.response().body())))
                .hasBinaryContent(plain.response().body());
        for (String refusing : List.of("gzip;q=0", "br", ";;\"=")) {
            assertThat(client.with("Accept-Encoding", refusing).rows("t", query).text())
                    .isEqualTo(plain.text());
        }
    }

    @Test
    void aFlatDeleteIsALineAlthoughKafkaHasOnlyATombstone() {
        Reply reply = serve(Corpus.unpack("orders", folder), ROWS + ", keys: id")
                .rows("t", "startingVersion=3&endingVersion=4&envelope=flat");

        assertThat(reply.events())
                .extracting(event -> event.path("_change_type").asString())
                .containsExactly("update_postimage", "update_postimage", "delete");
    }

    @Test
    void moreWaitersThanMayReadAtOnceAllGetTheCommit() {
        RandomTable table = new RandomTable(folder, 1);
        try (TestServer small = new TestServer("limits: {responsesPerRecipient: 2}\n")) {
            Client client = small.serveTables(table("t", folder, ROWS));
            assertThat(client.rows("t", "startingVersion=1&waitSeconds=1").ok().text())
                    .startsWith("{\"end\":{\"nextVersion\":1,");
            List<CompletableFuture<Reply>> replies = Stream.generate(
                            () -> client.getLater(client.path("t", "/rows?startingVersion=1&waitSeconds=200")))
                    .limit(40)
                    .toList();
            await().atMost(Duration.ofMinutes(1)).until(() -> small.metric("deltafeed_requests_waiting") == 40);

            table.append(3);

            assertThat(replies)
                    .allSatisfy(reply -> assertThat(reply.join().events()).hasSize(3));
            await().until(() -> small.metric("deltafeed_responses_active") == 0
                    && small.metric("deltafeed_table_rows_total") == 120);
        }
    }

    /** A store that never answers stands in for a long sort. */
    @Test
    void aClientThatLeavesBeforeTheFirstByteFreesItsSlotAndOneThatPipelinesIsStillThere() throws Exception {
        TestLog log = TestLog.create(folder.resolve("t"));
        log.commit(TestLog.add("s3://lake/silent/file.parquet"));
        byte[] request = "GET /delta-sharing%s HTTP/1.1\r\nHost: h\r\nAuthorization: Bearer %s\r\n\r\n"
                .formatted(server.client().path("t", "/rows?startingVersion=1"), TestServer.TOKEN)
                .getBytes(UTF_8);

        try (LogLines audit = new LogLines();
                ServerSocket silent = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
                Socket staying = new Socket(
                        InetAddress.getLoopbackAddress(), server.service().port())) {
            server.serve(
                    "storage: [{prefix: 's3://', endpoint: 'http://127.0.0.1:%d', region: r, accessKey: a, secretKey: b}]\nshares:\n"
                                    .formatted(silent.getLocalPort())
                            + share(
                                    "lake",
                                    table("t", log.root(), ROWS + ", auxiliaryLocations: ['s3://lake/silent']")));
            staying.getOutputStream().write(request);
            await().until(() -> server.metric("deltafeed_responses_active") == 1);
            staying.getOutputStream().write(request);
            try (Socket leaving = new Socket(
                    InetAddress.getLoopbackAddress(), server.service().port())) {
                leaving.getOutputStream().write(request);
                await().until(() -> server.metric("deltafeed_responses_active") == 2);
            }

            await().during(Duration.ofSeconds(1)).until(() -> server.metric("deltafeed_responses_active") == 1);
            assertThat(audit.containing("CLIENT_GONE")).hasSize(1);
        }
        await().until(() -> server.metric("deltafeed_responses_active") == 0);
    }
}
