package io.deltafeed.schema;

import io.deltafeed.core.Json;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * A table's schema for clients that know nothing of the ways of Delta's writers. It is edited as JSON and not written
 * from {@link ColumnType}, so that whatever the model leaves out reaches the client as the log has it.
 */
public final class PlainSchema {
    private static final List<String> KEYS_OF_TYPES = List.of("type", "elementType", "keyType", "valueType");

    private PlainSchema() {}

    public static String of(String schemaString) {
        JsonNode schema = Schemas.json(schemaString);
        for (JsonNode column : schema.path("fields")) {
            // A column's other metadata, such as its constraints, is for the table's writers.
            if (column.get("metadata") instanceof ObjectNode notes) {
                notes.retain("comment");
            }
        }
        respellTypes(schema);
        return Json.MAPPER.writeValueAsString(schema);
    }

    /** Gives each type the protocol's name. Python's client fails on names that only Spark has, such as {@code char(3)}. */
    private static void respellTypes(JsonNode fieldOrType) {
        if (fieldOrType instanceof ObjectNode node) {
            node.path("fields").forEach(PlainSchema::respellTypes);
            for (String key : KEYS_OF_TYPES) {
                node.path(key)
                        .stringValueOpt()
                        .ifPresent(name -> node.put(key, Schemas.named(name).sqlName()));
                respellTypes(node.path(key));
            }
        }
    }
}
