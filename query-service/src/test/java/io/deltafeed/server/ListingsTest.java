package io.deltafeed.server;

import static io.deltafeed.server.TestServer.share;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

class ListingsTest {
    private static final String SALES = """
            - name: Sales
              schemas:
              - name: EU
                tables:
                - {name: Orders, location: 'bad://<nowhere>', id: id-1}
                - {name: 'größe+100%;', location: 's3://lake/b', historyShared: true, accessModes: [dir, url]}
              - name: US
                tables: [{name: Orders, location: 's3://lake/c'}]
            """;

    private Client client;

    @BeforeEach
    void serve() {
        client = TestServer.shared().serve("shares:\n" + SALES + share("b") + share("c"));
    }

    @Test
    void findsNamesWithoutCaseAndSpellsThemAsConfigured() {
        assertThat(client.get("/shares/SALES").ok().text()).isEqualTo("{\"share\":{\"name\":\"Sales\"}}");
        assertThat(client.get("/shares/sales/schemas").ok().text())
                .isEqualTo("{\"items\":[{\"name\":\"EU\",\"share\":\"Sales\"},{\"name\":\"US\",\"share\":\"Sales\"}]}");
        assertThat(client.get("/shares/sales/schemas/us/tables").ok().text())
                .isEqualTo(
                        "{\"items\":[{\"name\":\"Orders\",\"schema\":\"US\",\"share\":\"Sales\",\"accessModes\":[\"url\"]}]}");
    }

    @Test
    void tellsALocationOnlyWhereItIsShared() {
        JsonNode items =
                client.get("/shares/sales/schemas/eu/tables").ok().json().path("items");

        assertThat(items.get(0).has("location")).isFalse();
        assertThat(items.get(0).path("id").asString()).isEqualTo("id-1");
        assertThat(items.get(1).path("location").asString()).isEqualTo("s3://lake/b");
        assertThat(items.get(1).path("accessModes")).hasToString("[\"url\",\"dir\"]");
    }

    @Test
    void reachesATableWhoseNameNeedsEscaping() {
        assertThat(client.get("/shares/sales/schemas/eu/tables/GR%C3%96%C3%9Fe+100%25%3B/changes")
                        .invalid())
                .contains("startingVersion");
    }

    @ParameterizedTest
    @CsvSource({
        "/shares,3",
        "/shares/sales/schemas,2",
        "/shares/sales/schemas/eu/tables,2",
        "/shares/sales/all-tables,3"
    })
    void pagesGiveTheWholeListing(String path, int count) {
        List<JsonNode> items = new ArrayList<>();
        JsonNode page = client.get(path + "?maxResults=0").ok().json();
        assertThat(page.path("items")).isEmpty();
        while (page.has("nextPageToken")) {
            page = client.get(path + "?maxResults=1&pageToken="
                            + page.path("nextPageToken").asString())
                    .ok()
                    .json();
            assertThat(page.path("items")).hasSize(1);
            page.path("items").forEach(items::add);
        }

        assertThat(items)
                .hasSize(count)
                .containsExactlyElementsOf(client.get(path).json().path("items"));
    }

    @Test
    void aReloadBetweenPagesSkipsNothing() {
        String token =
                client.get("/shares?maxResults=1").json().path("nextPageToken").asString();

        TestServer.shared().serve("shares:\n" + share("b") + share("c"));
        assertThat(client.get("/shares?pageToken=" + token).json().findValuesAsString("name"))
                .containsExactly("b", "c");

        TestServer.shared().serve("shares:\n" + share("c"));
        assertThat(client.get("/shares?pageToken=" + token).invalid()).contains("has changed");
    }

    @Test
    void refusesWhatIsMalformedInTheProtocolsOwnWay() {
        assertThat(client.get("/shares?maxResults=-1").invalid()).contains("maxResults must be at least 0");
        assertThat(client.get("/shares?pageToken=x.y.z").invalid()).contains("pageToken");
        assertThat(client.get("/shares?maxResults=%FF").invalid()).contains("URL encoding");
        assertThat(client.get("/shares/a%2Fb").invalid()).contains("not valid HTTP");
        assertThat(client.get("/shares/sales/schemas/asia/tables").refusal(404, "RESOURCE_DOES_NOT_EXIST"))
                .contains("asia");
        assertThat(client.get("/nothing").refusal(404, "RESOURCE_DOES_NOT_EXIST"))
                .contains("no such route");
        assertThat(client.post("/shares", "{}").refusal(405, "METHOD_NOT_ALLOWED"))
                .contains("method");
    }
}
