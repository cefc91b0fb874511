package io.deltafeed.server;

import static io.deltafeed.server.TestServer.share;
import static io.deltafeed.server.TestServer.table;
import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.testkit.Corpus;
import io.deltafeed.testkit.TestLog;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SnapshotsTest {
    private final TestServer server = TestServer.shared();

    @TempDir
    Path folder;

    private static String equal(String column, String type, String value) {
        return """
                {"op":"equal","children":[{"op":"column","name":"%s","valueType":"%2$s"},\
                {"op":"literal","value":"%3$s","valueType":"%2$s"}]}""".formatted(column, type, value);
    }

    @Test
    void filesHaveAVersionAndATimeOnlyWhenOneWasAskedFor() {
        Client client = server.serveTables(table(Corpus.unpack("orders", folder)));
        Reply byTime = client.query("orders", Map.of("timestamp", "2024-01-01T00:03:59Z"));

        assertThat(byTime.version()).isEqualTo(3);
        assertThat(byTime.ids())
                .isEqualTo(client.query("orders", Map.of("version", 3)).ids());
        assertThat(byTime.files().get(0).path("version").asLong()).isEqualTo(3);
        assertThat(byTime.files().get(0).path("timestamp").asLong()).isEqualTo(1704067380000L);
        assertThat(client.query("orders", Map.of()).files().get(0).has("version"))
                .isFalse();
    }

    @Test
    void aPredicatePrunesPartitionsUnlessThatIsTurnedOff() {
        String table = table(Corpus.unpack("partitioned", folder));
        Map<String, Object> body = Map.of("version", 2, "jsonPredicateHints", equal("REGION", "string", "x/y"));
        Client client = server.serveTables(table);
        var all = client.query("partitioned", Map.of("version", 2)).files();
        List<String> wanted = all.stream()
                .filter(file ->
                        file.path("partitionValues").path("region").asString("").equals("x/y"))
                .map(file -> file.path("id").asString())
                .toList();

        assertThat(client.query("partitioned", body).ids()).isNotEmpty().isEqualTo(wanted);

        server.serve("evaluateJsonPredicateHints: false\nshares:\n" + share("lake", table));
        assertThat(client.query("partitioned", body).ids()).hasSameSizeAs(all);
    }

    @Test
    void aLimitStopsEarlyOnlyWhereItsRowsAreSureToMatch() {
        TestLog log = TestLog.create(folder.resolve("t"));
        log.append(10);
        Client client = server.serveTables(table(log.root()));

        assertThat(client.query("t", Map.of("limitHint", 201)).ids()).hasSize(3);
        assertThat(client.query("t", Map.of("limitHint", 1, "predicateHints", List.of("id = 5")))
                        .ids())
                .hasSize(10);
        assertThat(client.query("t", Map.of("limitHint", 1, "jsonPredicateHints", equal("id", "long", "5")))
                        .ids())
                .hasSize(10);
        assertThat(client.query("t", Map.of("jsonPredicateHints", equal("id", "long", "101")))
                        .ids())
                .isEmpty();
    }

    @Test
    void aRefreshTokenIsForItsOwnTableAndExpires() {
        TestLog log = TestLog.create(folder.resolve("t"));
        Client client = server.serveTables(table(log.root()), table("other", log.root(), "historyShared: true"));
        String token = client.query("t", Map.of("includeRefreshToken", true)).endStream("refreshToken");

        assertThat(client.query("t", Map.of("refreshToken", token)).kinds()).containsExactly("protocol", "metaData");
        assertThat(client.query("other", Map.of("refreshToken", token)).invalid())
                .contains("does not belong");
        assertThat(client.query("t", Map.of("pageToken", token)).invalid()).contains("does not belong");
        server.advance(Duration.ofMinutes(61));
        assertThat(client.query("t", Map.of("refreshToken", token)).invalid()).contains("expired");
    }
}
