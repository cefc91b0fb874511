package io.deltafeed.server;

import static io.deltafeed.server.TestServer.share;
import static io.deltafeed.server.TestServer.table;
import static org.assertj.core.api.Assertions.assertThat;

import com.networknt.schema.Schema;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import io.deltafeed.core.Json;
import io.deltafeed.testkit.Corpus;
import io.deltafeed.testkit.MinioServer;
import io.deltafeed.testkit.S3Server;
import java.io.IOException;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.web.bind.annotation.RequestMapping;
import org.yaml.snakeyaml.Yaml;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Holds {@code docs/openapi.yaml} to the server: its routes, its parameters and its answers. */
class OpenApiTest {
    private static final String TABLE = "/shares/{share}/schemas/{schema}/tables/{table}";
    private static final Map<String, String> REQUIRED =
            Map.of(TABLE + "/changes", "startingVersion=0", TABLE + "/rows", "startingVersion=0");

    private static JsonNode api;
    private static Path orders;

    private Client client;

    private record Operation(String method, String path) {
        JsonNode description() {
            return api.path("paths").path(path).path(method);
        }

        Stream<JsonNode> parameters(String place) {
            return description()
                    .path("parameters")
                    .valueStream()
                    .map(OpenApiTest::resolve)
                    .filter(parameter -> parameter.path("in").asString().equals(place));
        }

        JsonNode bodyFields() {
            return description().at("/requestBody/content/application~1json/schema/properties");
        }
    }

    @BeforeAll
    static void load(@TempDir Path folder) throws IOException {
        api = Json.MAPPER.valueToTree(new Yaml().load(Files.readString(Path.of("../docs/openapi.yaml"))));
        orders = Corpus.unpack("orders", folder);
    }

    @BeforeEach
    void serve() {
        client = TestServer.shared()
                .serveTables(
                        table("t", orders, "historyShared: true, id: an-id, accessModes: [url, rows, dir], keys: id"),
                        table("unkeyed", orders, "historyShared: true, accessModes: [rows]"));
    }

    static List<Operation> operations() {
        return api.path("paths")
                .propertyStream()
                .flatMap(path -> path.getValue()
                        .propertyStream()
                        .filter(method -> method.getValue().has("responses"))
                        .map(method -> new Operation(method.getKey(), path.getKey())))
                .toList();
    }

    @Test
    void hasEveryRouteAndNoOther() {
        List<Operation> served = new ArrayList<>();
        try (Backend backend = new Backend(TestServer.shared().service().config(), Clock.systemUTC())) {
            for (Object routes : backend.routes()) {
                for (Method method : routes.getClass().getDeclaredMethods()) {
                    RequestMapping mapping = AnnotatedElementUtils.findMergedAnnotation(method, RequestMapping.class);
                    if (mapping != null) {
                        served.add(new Operation(
                                mapping.method()[0].name().toLowerCase(Locale.ROOT),
                                pathOf(routes.getClass().getAnnotation(RequestMapping.class)) + pathOf(mapping)));
                    }
                }
            }
        }

        assertThat(operations()).containsExactlyInAnyOrderElementsOf(served);
    }

    @Test
    void namesEveryParameterThatTheSourceReads() throws IOException {
        Pattern reading = Pattern.compile(
                "(?:\\.(?:text|number|flag|timestamp|choice)\\(|\\b(?:version|time|versionElseTime)\\([\\w.()]+, |PAGE_TOKEN = )\"(\\w+)\"(?:, \"(\\w+)\")?");
        Set<String> read = new HashSet<>();
        try (Stream<Path> files = Files.walk(Path.of("src/main/java"))) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                reading.matcher(Files.readString(file))
                        .results()
                        .flatMap(match -> Stream.of(match.group(1), match.group(2)))
                        .filter(Objects::nonNull)
                        .forEach(read::add);
            }
        }

        assertThat(operations().stream()
                        .flatMap(operation -> Stream.concat(
                                operation
                                        .parameters("query")
                                        .map(parameter -> parameter.path("name").asString()),
                                operation.bodyFields().propertyNames().stream()))
                        .distinct())
                .containsExactlyInAnyOrderElementsOf(read);
    }

    @ParameterizedTest
    @MethodSource("operations")
    void eachTypedParameterIsReadByItsRoute(Operation operation) {
        operation
                .parameters("query")
                .filter(parameter -> isTyped(parameter.path("schema")))
                .forEach(parameter -> {
                    String name = parameter.path("name").asString();
                    Reply reply = call(
                            client,
                            operation,
                            "t",
                            name + "=nonsense&" + REQUIRED.getOrDefault(operation.path(), ""),
                            "");
                    assertThat(reply.status()).as(name).isEqualTo(400);
                    assertThat(operation.method().equals("head")
                                    || reply.invalid().startsWith(name))
                            .as(reply::text)
                            .isTrue();
                });
        operation
                .bodyFields()
                .propertyStream()
                .filter(field -> isTyped(field.getValue()))
                .map(Map.Entry::getKey)
                .forEach(name -> {
                    String start = name.equals("includeHistoricalProtocol") ? ",\"startingVersion\":0" : "";
                    assertThat(call(client, operation, "t", "", "{\"" + name + "\":\"nonsense\"" + start + "}")
                                    .invalid())
                            .startsWith(name);
                });
    }

    @ParameterizedTest
    @MethodSource("operations")
    void answersAsDescribedWithATokenAndWithout(Operation operation) {
        String query = REQUIRED.getOrDefault(operation.path(), "");
        Reply reply = call(client, operation, "t", query, "{}");
        Reply anonymous = call(new Client(client.endpoint(), "lake", Map.of()), operation, "t", query, "{}");

        // A table on a disk has no credentials. They are tried on MinIO.
        assertThat(reply.status()).isEqualTo(operation.path().endsWith("credentials") ? 400 : 200);
        assertThat(anonymous.status()).isEqualTo(operation.description().has("security") ? 200 : 401);
        assertDescribed(operation, reply);
        assertDescribed(operation, anonymous);
    }

    @ParameterizedTest
    @CsvSource(textBlock = """
            /rows, unkeyed, startingVersion=0, 200
            /rows, t, startingVersion=0&envelope=flat&maxRows=9, 200
            /rows, t, snapshot=true, 200
            /changes, t, startingVersion=0&maxFiles=1, 200
            /changes, t, startingVersion=12&waitSeconds=0, 204
            """)
    void answersAsDescribedInItsOtherForms(String route, String table, String query, int status) {
        Operation operation = new Operation("get", TABLE + route);
        Reply reply = call(client.capable(Client.DELTA), operation, table, query, "");

        assertThat(reply.status()).isEqualTo(status);
        assertDescribed(operation, reply);
    }

    @Test
    @EnabledIf(MinioServer.INSTALLED)
    void credentialsAreAsDescribed(@TempDir Path folder) {
        try (MinioServer minio = new MinioServer(folder)) {
            TestServer.shared()
                    .serve(
                            "storage: [{prefix: 's3://', endpoint: '%s', region: %s, accessKey: %s, secretKey: %s}]\nshares:\n"
                                            .formatted(
                                                    minio.endpoint(),
                                                    MinioServer.REGION,
                                                    S3Server.ACCESS_KEY,
                                                    S3Server.SECRET_KEY)
                                    + share(
                                            "lake",
                                            table("t", "s3://lake/t", "historyShared: true, accessModes: [dir]")));
            Operation operation = new Operation("post", TABLE + "/temporary-table-credentials");

            assertDescribed(operation, call(client, operation, "t", "", "{}").ok());
        }
    }

    private Reply call(Client caller, Operation operation, String table, String query, String body) {
        String url =
                operation
                                .path()
                                .replace("{share}", "lake")
                                .replace("{schema}", "default")
                                .replace("{table}", table) + "?" + query;
        if (url.startsWith("/files/")) {
            url = client.query("t", Map.of()).files().get(0).path("url").asString();
        } else if (api.path("paths").path(operation.path()).has("servers")) {
            url = TestServer.shared().service().config().server().listenerUrl() + url;
        }
        return switch (operation.method()) {
            case "post" -> caller.post(url, body);
            case "head" -> caller.head(url);
            default -> caller.get(url);
        };
    }

    private static void assertDescribed(Operation operation, Reply reply) {
        JsonNode responses = operation.description().path("responses");
        JsonNode response =
                resolve(responses.required(reply.status() < 400 ? Integer.toString(reply.status()) : "default"));
        assertThat(response.path("headers").propertyNames()).allMatch(header -> reply.header(header) != null);
        if (!response.has("content")) {
            assertThat(reply.text()).isEmpty();
            return;
        }
        JsonNode content =
                response.path("content").required(reply.header("Content-Type").replaceFirst(";.*", ""));
        if (content.get("schema") instanceof ObjectNode described) {
            Schema schema = SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_2020_12)
                    .getSchema(described.deepCopy().set("components", api.path("components")));
            assertThat(reply.text().lines())
                    .isNotEmpty()
                    .allSatisfy(line -> assertThat(schema.validate(Json.MAPPER.readTree(line)))
                            .as(line)
                            .isEmpty());
        }
    }

    private static boolean isTyped(JsonNode described) {
        JsonNode schema = resolve(described);
        return schema.has("enum")
                || schema.has("format")
                || schema.path("type").asString().matches("integer|boolean");
    }

    private static JsonNode resolve(JsonNode node) {
        return node.has("$ref") ? api.requiredAt(node.path("$ref").asString().substring(1)) : node;
    }

    private static String pathOf(RequestMapping mapping) {
        return mapping == null ? "" : String.join("", mapping.value());
    }
}
