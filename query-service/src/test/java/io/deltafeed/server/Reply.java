package io.deltafeed.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.core.Json;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Set;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

record Reply(HttpResponse<byte[]> response) {
    private static final Set<String> FILE_KINDS = Set.of("file", "add", "cdf", "remove");

    int status() {
        return response.statusCode();
    }

    String header(String name) {
        return response.headers().firstValue(name).orElse(null);
    }

    long version() {
        return Long.parseLong(ok().header("Delta-Table-Version"));
    }

    String text() {
        return new String(response.body(), UTF_8);
    }

    JsonNode json() {
        return Json.MAPPER.readTree(response.body());
    }

    Reply ok() {
        assertThat(status()).as(this::text).isEqualTo(200);
        return this;
    }

    /** Asserts an error, and gives its message. */
    String refusal(int status, String errorCode) {
        assertThat(status()).as(this::text).isEqualTo(status);
        assertThat(json().path("errorCode").asString()).as(this::text).isEqualTo(errorCode);
        return json().path("message").asString();
    }

    String invalid() {
        return refusal(400, "INVALID_PARAMETER_VALUE");
    }

    List<JsonNode> lines() {
        return ok().text().lines().map(Json.MAPPER::readTree).toList();
    }

    List<String> kinds() {
        return lines().stream().map(Reply::kind).toList();
    }

    /** The file lines, without their wrappers. */
    List<JsonNode> files() {
        return lines().stream()
                .filter(line -> FILE_KINDS.contains(kind(line)))
                .map(line -> line.get(kind(line)))
                .toList();
    }

    List<String> ids() {
        return files().stream().map(file -> file.path("id").asString()).toList();
    }

    /** A field of the last line, which must be an {@code endStreamAction}; null if it has none. */
    String endStream(String field) {
        List<JsonNode> lines = lines();
        return lines.get(lines.size() - 1)
                .required("endStreamAction")
                .path(field)
                .asString(null);
    }

    /** The lines of a whole response of rows, without the last, and without the times of reading. */
    List<JsonNode> events() {
        assertThat(end().size()).isEqualTo(2);
        List<JsonNode> lines = lines();
        return lines.subList(0, lines.size() - 1).stream()
                .<JsonNode>map(event -> ((ObjectNode) event).without("ts_ms"))
                .toList();
    }

    /** What the last line of a response of rows says. */
    JsonNode end() {
        List<JsonNode> lines = lines();
        return lines.get(lines.size() - 1).required("end");
    }

    String cursor() {
        return end().required("cursor").asString();
    }

    static String kind(JsonNode line) {
        return line.propertyNames().iterator().next();
    }
}
