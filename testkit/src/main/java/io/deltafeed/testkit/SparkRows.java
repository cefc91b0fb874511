package io.deltafeed.testkit;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Brings events and {@link Corpus#answers Spark's answers} into one form. */
public final class SparkRows {
    private SparkRows() {}

    /** Each version's rows, with their {@code _change_type}. */
    public static Map<Long, JsonNode> changesByVersion(JsonNode answers) {
        Map<Long, JsonNode> byVersion = new HashMap<>();
        for (String field : List.of("changes", "changesAtCommit")) {
            answers.path(field).forEachEntry((version, rows) -> byVersion.put(Long.valueOf(version), rows));
        }
        return byVersion;
    }

    /** The rows that events have under {@code before} or {@code after}. */
    public static List<JsonNode> images(List<JsonNode> events, String side) {
        return events.stream()
                .map(event -> event.get(side))
                .filter(row -> !row.isNull())
                .<JsonNode>map(SparkRows::asSparkPrints)
                .toList();
    }

    public static List<JsonNode> ofType(JsonNode rows, String... types) {
        return rows.valueStream()
                .filter(row -> List.of(types).contains(row.get("_change_type").asString()))
                .<JsonNode>map(row -> ((ObjectNode) row.deepCopy()).without("_change_type"))
                .toList();
    }

    /** The answers give every map as a list of entries. Only {@code m}, in all-types, has string keys. */
    public static ObjectNode asSparkPrints(JsonNode row) {
        ObjectNode copy = (ObjectNode) row.deepCopy();
        if (row.path("m").isObject()) {
            ArrayNode entries = copy.putArray("m");
            row.get("m")
                    .forEachEntry((key, value) -> entries.addArray().add(key).add(value));
        }
        return copy;
    }
}
