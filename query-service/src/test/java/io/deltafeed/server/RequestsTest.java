package io.deltafeed.server;

import static io.deltafeed.server.TestServer.table;
import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.testkit.Corpus;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Parameters and headers, as clients really send them. */
class RequestsTest {
    private static Client client;

    @BeforeAll
    static void serve(@TempDir Path folder) {
        Path orders = Corpus.unpack("orders", folder);
        client = TestServer.shared()
                .serveTables(
                        table(orders),
                        table("latest-only", orders, "historyShared: false"),
                        table("dir-only", orders, "historyShared: true, accessModes: [dir]"),
                        table(Corpus.unpack("all-types", folder)),
                        table(Corpus.unpack("cdf-toggled", folder)),
                        table(Corpus.unpack("dv-upgrade", folder)));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            orders      | /changes?endingVersion=3                          | Give a startingVersion
            orders      | /changes?startingVersion=one                      | startingVersion must be a whole number, not 'one'
            orders      | /changes?startingVersion=-1                       | at least 0
            orders      | /changes?startingVersion=1&endingVersion=         | endingVersion must be a whole number
            orders      | /changes?startingVersion=99999999999999999999     | whole number
            orders      | /changes?startingVersion=12                       | after the latest version, 11
            orders      | /changes?startingVersion=3&endingVersion=2        | ends before its start
            orders      | /changes?startingTimestamp=yesterday              | a time such as
            orders      | /changes?startingTimestamp=%2B999999999-01-01     | after the commit of the latest
            orders      | /changes?startingVersion=1&maxFiles=0             | maxFiles must be at least 1
            orders      | /changes?startingVersion=1&includeHistoricalMetadata=1 | true or false
            orders      | /metadata?version=1&timestamp=2024-01-01          | only one
            orders      | /metadata?timestamp=2023-01-01                    | before version 0
            cdf-toggled | /changes?startingVersion=1                        | is off at version 1
            cdf-toggled | /changes?startingVersion=2                        | End at version 4
            dv-upgrade  | /changes?startingVersion=1                        | responseformat=delta;readerfeatures=deletionvectors
            latest-only | /changes?startingVersion=11                       | history is not shared
            latest-only | /metadata?version=1                               | history is not shared
            latest-only | /version?startingTimestamp=2024-01-01             | history is not shared
            dir-only    | /changes?startingVersion=1                        | not shared by URL
            """)
    void refusesAGet(String table, String route, String cause) {
        assertThat(client.get(table, route).invalid()).contains(cause);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            orders      | {"endingVersion":3}                                | needs a startingVersion
            orders      | {"startingVersion":1,"endingVersion":12}           | after the latest
            orders      | {"startingVersion":1,"version":2}                  | only one
            orders      | {"startingVersion":1,"timestamp":"2024-01-01"}     | only one
            orders      | {"startingVersion":1,"includeRefreshToken":true}   | cannot go with startingVersion
            orders      | {"startingVersion":1,"refreshToken":"x"}           | cannot go with startingVersion
            orders      | {"version":1,"includeRefreshToken":true}           | cannot go with version
            orders      | {"version":1.5}                                    | whole number
            orders      | {"version":[1]}                                    | whole number
            orders      | {"version":12}                                     | after the latest
            orders      | {"refreshToken":"x"}                               | refreshToken does not belong
            orders      | {"version":1                                       | not valid JSON
            orders      | {"a":[[                                            | not valid JSON
            orders      | []                                                 | one JSON object
            orders      | {}{}                                               | one JSON object
            latest-only | {"version":1}                                      | history is not shared
            latest-only | {"startingVersion":11}                             | history is not shared
            dir-only    | {}                                                 | not shared by URL
            """)
    void refusesAQuery(String table, String body, String cause) {
        assertThat(client.post(client.path(table, "/query"), body).invalid()).contains(cause);
    }

    @Test
    void takesWhatClientsSend() {
        var plain = client.changes("orders", "startingVersion=1&includeHistoricalMetadata=true")
                .ids();
        assertThat(client.changes("ORDERS", "startingVersion=1&includeHistoricalMetadata=True&readChangeFeed=true")
                        .ids())
                .isEqualTo(plain);
        assertThat(client.changes("orders", "startingTimestamp=2024-01-01T01:00:59.5%2B01:00&endingVersion=99")
                        .ids())
                .isEqualTo(plain);

        var latest = client.query("latest-only", Map.of()).ids();
        Client curl = client.with("Content-Type", "application/x-www-form-urlencoded");
        for (String body :
                new String[] {"", "\uFEFF{}", "{\"version\":null,\"predicateHints\":[],\"new\":{\"version\":1}}"}) {
            assertThat(curl.post(client.path("orders", "/query"), body).ids()).isEqualTo(latest);
        }
    }

    @Test
    void givesVersionsAndMetadata() {
        assertThat(client.head(client.path("latest-only", "")).version()).isEqualTo(11);
        assertThat(client.get("orders", "/version?startingTimestamp=2020-01-01").version())
                .isZero();
        assertThat(client.get("orders", "/metadata?timestamp=2024-01-01T00:02:30Z")
                        .version())
                .isEqualTo(2);
        assertThat(client.get("dir-only", "/metadata")
                        .lines()
                        .get(1)
                        .path("metaData")
                        .has("location"))
                .isTrue();

        Reply metadata = client.capable("includeEndStreamAction=true").get("orders", "/metadata");
        assertThat(metadata.kinds()).containsExactly("protocol", "metaData");
        assertThat(metadata.header("delta-sharing-capabilities")).isEqualTo("responseformat=parquet");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            responseFormat=Delta, parquet; readerFeatures=deletionVectors | 2 | parquet
            responseformat=parquet,delta;readerfeatures=deletionvectors   | 4 | delta
            responseformat=delta,iceberg;asyncquery=true;odd              | 2 | delta
            """)
    void choosesParquetOnlyIfItServesTheWholeRange(String capabilities, int end, String format) {
        Reply reply =
                client.capable(capabilities).query("dv-upgrade", Map.of("startingVersion", 1, "endingVersion", end));

        assertThat(reply.ok().header("delta-sharing-capabilities")).isEqualTo("responseformat=" + format);
        assertThat(reply.text().contains("deltaSingleAction")).isEqualTo(format.equals("delta"));
    }

    @Test
    void aTableWithTimestampNtzGoesInDeltaFormatWhereThatIsOffered() {
        Client python = client.capable("responseformat=delta,parquet;readerfeatures=deletionvectors,columnmapping");

        assertThat(python.get("all-types", "/metadata").ok().header("delta-sharing-capabilities"))
                .isEqualTo("responseformat=delta");
        assertThat(client.query("all-types", Map.of()).ids()).isNotEmpty();
    }

    @Test
    void endsTheStreamAndChangesIdsOnlyWhenAsked() {
        Reply plain = client.changes("orders", "startingVersion=1");
        Reply asked = client.capable("includeEndStreamAction=true")
                .with("fileidhash", "DELTA")
                .changes("orders", "startingVersion=1");

        assertThat(plain.kinds()).doesNotContain("endStreamAction");
        assertThat(plain.ids()).allMatch(id -> id.length() == 32);
        assertThat(asked.header("delta-sharing-capabilities"))
                .isEqualTo("responseformat=parquet;includeendstreamaction=true");
        assertThat(asked.header("fileidhash")).isEqualTo("delta");
        assertThat(asked.ids()).allMatch(id -> id.length() == 64);
        assertThat(asked.endStream("minUrlExpirationTimestamp"))
                .isEqualTo(asked.files().get(0).path("expirationTimestamp").asString());
        assertThat(client.with("fileidhash", "md4")
                        .changes("orders", "startingVersion=1")
                        .invalid())
                .contains("fileidhash");
        assertThat(client.capable("responseformat=iceberg")
                        .get("orders", "/metadata")
                        .invalid())
                .contains("responseformat");
    }
}
