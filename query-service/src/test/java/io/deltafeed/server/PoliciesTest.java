package io.deltafeed.server;

import static io.deltafeed.server.TestServer.table;
import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.testkit.PeopleTable;
import io.deltafeed.testkit.Person;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PoliciesTest {
    private static final String EU = Person.REGIONS.get(0);
    private static final String ONLY_EU =
            "historyShared: true, accessModes: [url], policy: {where: \"region = '" + EU + "'\"}";

    @TempDir
    Path folder;

    private PeopleTable people;

    @BeforeEach
    void write() {
        people = new PeopleTable(folder, 3);
        people.append(30);
        IntStream.range(0, 12).forEach(i -> people.change());
    }

    @Test
    void aWhereOnPartitionColumnsFiltersEveryQueryAtAnyPageSize() {
        Client client = serve(table("all", folder, "historyShared: true"), table("eu", folder, ONLY_EU));

        for (Function<String, Reply> query : List.<Function<String, Reply>>of(
                table -> client.query(table, Map.of()), table -> client.query(table, Map.of("version", 3)),
                table -> client.query(table, Map.of("startingVersion", 0)),
                        table -> client.changes(table, "startingVersion=0"))) {
            List<String> ofEurope = query.apply("all").files().stream()
                    .filter(file -> file.toString().contains(EU))
                    .map(file -> file.path("id").asString())
                    .toList();
            assertThat(query.apply("eu").ids())
                    .isEqualTo(ofEurope)
                    .isNotEmpty()
                    .isNotEqualTo(query.apply("all").ids());
        }
        List<String> paged = new ArrayList<>();
        for (String token = ""; token != null; ) {
            Reply page = client.changes(
                    "eu", "startingVersion=0&maxFiles=1" + (token.isEmpty() ? "" : "&pageToken=" + token));
            paged.addAll(page.ids());
            token = page.endStream("nextPageToken");
        }
        assertThat(paged).isEqualTo(client.changes("eu", "startingVersion=0").ids());
    }

    @Test
    void aPageTokenDoesNotOutliveItsFilter() {
        String token = serve(table("t", folder, "historyShared: true"))
                .changes("t", "startingVersion=0&maxFiles=1")
                .endStream("nextPageToken");

        assertThat(serve(table("t", folder, ONLY_EU))
                        .changes("t", "startingVersion=0&pageToken=" + token)
                        .invalid())
                .contains("pageToken");
    }

    @Test
    void aWhereThatWholeFilesCannotMeetIsRefused() {
        Client client = serve(table("t", folder, "historyShared: true, accessModes: [url], policy: {where: age > 18}"));

        for (Reply reply : List.of(
                client.query("t", Map.of()),
                client.query("t", Map.of("startingVersion", 1)),
                client.changes("t", "startingVersion=1"))) {
            assertThat(reply.refusal(400, "POLICY_MISMATCH")).contains("is not partitioned by 'age'");
        }
    }

    @Test
    void aTableThatHidesColumnsGivesNoFileAndOnlyTheRestOfItsSchema() {
        Client client = serve(table(
                "t",
                folder,
                "historyShared: true, policy: {exclude: [ssn, home.street, region], mask: {age: hash}, hashKey: k}"));

        assertThat(client.query("t", Map.of()).invalid()).contains("only as rows");
        assertThat(client.changes("t", "startingVersion=0").invalid()).contains("only as rows");
        assertThat(client.get("/shares/lake/all-tables").ok().text())
                .contains("\"t\"")
                .doesNotContain("rows");
        assertThat(client.get("t", "/metadata").ok().text().replace("\\", ""))
                .contains("\"name\":\"age\",\"type\":\"string\"", "city")
                .doesNotContain("ssn", "street", "region", Person.markOf("ssn"));
    }

    @Test
    void aTableThatIsNotServedIsUnknownButItsLinesUrlsWork() {
        String url = serve(table("t", folder, "publish: {}"))
                .query("t", Map.of())
                .files()
                .get(0)
                .at("/deltaSingleAction/add/path")
                .asString();
        Client client = serve(table("t", folder, "served: false, publish: {}"));

        assertThat(client.get("/shares/lake/all-tables").json().path("items")).isEmpty();
        assertThat(client.get("t", "/version").text())
                .isEqualTo(client.get("u", "/version").text().replace("default.u", "default.t"));
        assertThat(Client.anonymous().get(url).status()).isEqualTo(200);

        serve(table("t", folder, "policy: {exclude: [ssn]}, publish: {rows: {}}"));
        assertThat(Client.anonymous().get(url).invalid()).contains("only as rows");
    }

    private static Client serve(String... tables) {
        return TestServer.shared().serveTables(tables).capable(Client.DELTA);
    }
}
