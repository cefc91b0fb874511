package io.deltafeed.catalog;

import static io.deltafeed.catalog.Lakes.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Json;
import io.deltafeed.testkit.TestLog;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

/** The answers of Glue that moto does not give: pages, throttling and Lake Formation. */
class GlueAnswersTest {
    private static final String DISCOVER = "discover: {location: 'glue://sales'}";
    private static final String NAMED = "tables: [{name: t, location: 'glue://sales.t'}]";

    private record Answer(int status, Object body) {}

    @AutoClose
    final Lakes lakes = new Lakes();

    @TempDir
    Path folder;

    HttpServer stub;
    volatile Function<JsonNode, Answer> answers;

    @BeforeEach
    void start() throws IOException {
        TestLog.create(folder.resolve("t"));
        stub = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        stub.createContext("/", exchange -> {
            try (exchange) {
                Answer answer = answers.apply(
                        Json.MAPPER.readTree(exchange.getRequestBody().readAllBytes()));
                byte[] body = Json.MAPPER.writeValueAsBytes(answer.body());
                exchange.sendResponseHeaders(answer.status(), body.length);
                exchange.getResponseBody().write(body);
            }
        });
        stub.start();
    }

    @AfterEach
    void stop() {
        stub.stop(0);
    }

    @Test
    void everyPageIsListedAlsoAfterAnEmptyOne() {
        answers = request -> new Answer(
                200,
                switch (request.path("NextToken").stringValue("")) {
                    case "" -> Map.of("TableList", List.of(table("a", false)), "NextToken", "second");
                    case "second" -> Map.of("TableList", List.of(), "NextToken", "third");
                    default ->
                        Map.of(
                                "TableList",
                                List.of(
                                        table("a", false),
                                        table(request.path("CatalogId").stringValue(), false)));
                });
        assertThat(Lakes.names(lakes.read(DISCOVER, settings()))).containsExactly("012345678901", "a");
    }

    @Test
    void anAnswerThatIsNoListingDoesNotPassForAnEmptyOne() {
        for (Object body : List.of(Map.of("welcome", true), Map.of("TableList", List.of(), "NextToken", "again"))) {
            answers = request -> new Answer(200, body);
            assertThat(lakes.read(DISCOVER, settings()).notices())
                    .singleElement()
                    .asString()
                    .contains("is not one of Glue");
        }
    }

    @ParameterizedTest
    @CsvSource({
        "400, ThrottlingException, CATALOG_UNAVAILABLE",
        "400, OperationTimeoutException, CATALOG_UNAVAILABLE",
        "500, InternalFailure, CATALOG_UNAVAILABLE",
        "400, AccessDeniedException, CATALOG_DENIED"
    })
    void throttlingPassesAndARefusalLasts(int status, String type, ErrorCode code) {
        answers = request -> new Answer(status, Map.of("__type", type, "Message", "an echo of the signature"));
        assertFails(code, Lakes.log(lakes.read(NAMED, settings()), "t")::head)
                .contains(type)
                .doesNotContain("echo");
    }

    @Test
    void aTableUnderLakeFormationIsRefusedAlsoWhileItIsRead() {
        answers = request -> new Answer(200, Map.of("Table", table("t", false)));
        InventoryWatch watch = lakes.watch(NAMED, settings());
        assertThat(Lakes.log(watch.inventory(), "t").latestVersion()).isZero();

        answers = request -> new Answer(200, Map.of("Table", table("t", true), "TableList", List.of(table("t", true))));
        Lakes.await()
                .untilAsserted(() -> assertFails(ErrorCode.CATALOG_DENIED, Lakes.log(watch.inventory(), "t")::head)
                        .contains("Lake Formation"));
        Inventory found = lakes.read(DISCOVER, settings());
        assertThat(Lakes.names(found)).isEmpty();
        assertThat(found.notices()).singleElement().asString().contains("Lake Formation");
    }

    private Map<String, Object> table(String name, boolean isGoverned) {
        return Map.of(
                "Name",
                name,
                "Parameters",
                Map.of("table_type", "delta"),
                "IsRegisteredWithLakeFormation",
                isGoverned,
                "StorageDescriptor",
                Map.of("Location", folder.resolve("t").toString()));
    }

    private String settings() {
        return ("glue: {region: eu-north-1, endpoint: 'http://127.0.0.1:%d', catalogId: 012345678901, accessKey: dummy,"
                        + " secretKey: dummy, checkIntervalSeconds: 1}")
                .formatted(stub.getAddress().getPort());
    }
}
