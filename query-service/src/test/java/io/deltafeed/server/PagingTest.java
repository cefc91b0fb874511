package io.deltafeed.server;

import static io.deltafeed.server.TestServer.share;
import static io.deltafeed.server.TestServer.table;
import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.testkit.Corpus;
import io.deltafeed.testkit.TestLog;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.function.IntSupplier;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PagingTest {
    private final TestServer server = TestServer.shared();

    @TempDir
    Path folder;

    /** Sends a query with some paging parameters added. */
    interface Query extends Function<Map<String, Object>, Reply> {
        static Query post(Client client, String table, Map<String, Object> body) {
            return paging -> {
                Map<String, Object> all = new HashMap<>(body);
                all.putAll(paging);
                return client.query(table, all);
            };
        }

        static Query changes(Client client, String table, String query) {
            return paging -> client.changes(
                    table,
                    query + paging.entrySet().stream().map(entry -> "&" + entry).collect(Collectors.joining()));
        }

        default List<String> whole() {
            return body(apply(Map.of()));
        }

        /** Every page's lines after its first two, which must be the same on each. */
        default List<String> paged(IntSupplier sizes) {
            Reply whole = apply(Map.of());
            List<String> lines = new ArrayList<>();
            Map<String, Object> paging = new HashMap<>();
            do {
                int size = sizes.getAsInt();
                paging.put("maxFiles", size);
                Reply page = apply(paging);
                assertThat(page.files()).hasSizeLessThanOrEqualTo(size);
                assertThat(page.version()).isEqualTo(whole.version());
                assertThat(page.lines().subList(0, 2)).isEqualTo(whole.lines().subList(0, 2));
                lines.addAll(body(page));
                paging.put("pageToken", page.endStream("nextPageToken"));
            } while (paging.get("pageToken") != null);
            return lines;
        }

        private static List<String> body(Reply reply) {
            return reply.ok()
                    .text()
                    .lines()
                    .skip(2)
                    .filter(line -> !line.startsWith("{\"endStreamAction\""))
                    .map(line -> line.replaceAll("\\?sp=[^\"]*|\"expirationTimestamp\":\\d+", ""))
                    .toList();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"orders", "partitioned", "dv-upgrade", "column-mapping", "v2-checkpoint"})
    void anyPageSizesGiveTheSameLines(String name) {
        Client client = server.serveTables(table(Corpus.unpack(name, folder))).capable(Client.DELTA);
        long first = Corpus.answers(name).path("commits").get(0).path("version").asLong();
        Random random = new Random(name.hashCode());
        for (Query query : List.of(
                Query.post(client, name, Map.of()),
                Query.post(client, name, Map.of("version", first + 2, "limitHint", 5)),
                Query.post(client, name, Map.of("startingVersion", first, "includeHistoricalProtocol", true)),
                Query.changes(client, name, "includeHistoricalMetadata=true&startingVersion=" + first))) {
            assertThat(query.paged(() -> 1 + random.nextInt(4))).isNotEmpty().isEqualTo(query.whole());
        }
    }

    @Test
    void aTokenPinsTheQueryAndWorksAgainAndOnAReplica() {
        TestLog log = TestLog.create(folder.resolve("t"));
        log.append(3);
        Client client = server.serveTables(table(log.root()));
        try (TestServer replica = new TestServer("")) {
            Client other = replica.serveTables(table(log.root()));
            List<Function<Client, Query>> queries = List.of(
                    at -> Query.post(at, "t", Map.of()),
                    at -> Query.post(at, "t", Map.of("startingVersion", 0)),
                    at -> Query.changes(at, "t", "startingVersion=0"));
            for (Function<Client, Query> query : queries) {
                List<String> all = query.apply(client).apply(Map.of()).ids();
                String token = query.apply(client).apply(Map.of("maxFiles", 1)).endStream("nextPageToken");
                log.append(2);

                assertThat(token).matches("[\\w.-]+");
                for (Client at : List.of(client, client, other)) {
                    Reply rest = query.apply(at).apply(Map.of("pageToken", token));
                    assertThat(rest.ids()).isEqualTo(all.subList(1, all.size()));
                    assertThat(rest.endStream("nextPageToken")).isNull();
                }
            }
        }
    }

    @Test
    void aTokenIsForItsOwnQueryAndExpires() {
        Client client = server.serveTables(table(Corpus.unpack("orders", folder)));
        String token = client.changes("orders", "startingVersion=1&maxFiles=1").endStream("nextPageToken");
        String same = "startingVersion=1&pageToken=";

        for (Reply reply : List.of(
                client.changes("orders", "startingVersion=2&pageToken=" + token),
                client.changes("orders", "endingVersion=5&" + same + token),
                client.capable(Client.DELTA).changes("orders", same + token),
                client.query("orders", Map.of("startingVersion", 1, "pageToken", token)),
                client.query("orders", Map.of("pageToken", token)),
                client.changes("orders", same + "9" + token),
                client.changes("orders", same + token.replace(".eyJ", ".eyK")))) {
            assertThat(reply.invalid()).contains("does not belong to this request");
        }
        client.changes("orders", same + token).ok();
        server.advance(Duration.ofDays(3));
        assertThat(client.changes("orders", same + token).invalid()).contains("expired");
    }

    @Test
    void theConfiguredLimitCapsPagesOnly() {
        TestLog log = TestLog.create(folder.resolve("t"));
        log.append(5);
        Client client = server.serve("queryTablePageSizeLimit: 2\nshares:\n" + share("lake", table(log.root())));

        assertThat(client.query("t", Map.of("maxFiles", 100)).ids()).hasSize(2);
        assertThat(client.query("t", Map.of()).ids()).hasSize(5);
    }

    @Test
    void aSnapshotsLaterPagesDoNotReadItAgain() {
        TestLog log = TestLog.create(folder.resolve("t"));
        log.append(Stalled.MANY_FILES / 2);
        Client client = server.serveTables(table(log.root()));
        String token = client.query("t", Map.of("maxFiles", 10)).endStream("nextPageToken");
        String reads = "deltafeed_storage_calls_total{kind=\"read\"}";
        double before = server.metric(reads);

        Map<String, Object> next = Map.of("maxFiles", 10, "pageToken", token);
        List<String> ids = client.query("t", next).ids();
        assertThat(server.metric(reads)).isEqualTo(before);

        assertThat(client.query("t", next).ids()).isEqualTo(ids);
        assertThat(server.metric(reads)).isGreaterThan(before);
    }

    @Test
    void aPageOfASnapshotWhoseLogWasRewrittenIsRefused() throws IOException {
        TestLog log = TestLog.create(folder.resolve("t"));
        long version = log.append(3);
        Client client = server.serveTables(table(log.root()));
        String token = client.query("t", Map.of("maxFiles", 1)).endStream("nextPageToken");
        Files.writeString(log.file(version), TestLog.add("another.parquet") + "\n");

        assertThat(client.query("t", Map.of("pageToken", token)).invalid()).contains("Start the snapshot again");
    }
}
