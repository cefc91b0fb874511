package io.deltafeed.schema;

import io.deltafeed.actions.Metadata;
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

    public static String of(Metadata metadata) {
        JsonNode schema = Schemas.json(metadata);
        for (JsonNode column : schema.path("fields")) {
            // A column's other metadata, such as its constraints, is for the table's writers.
            if (column.get("metadata") instanceof ObjectNode notes) {
                notes.retain("comment");
            }
        }
        respellStrings(schema);
        return Json.MAPPER.writeValueAsString(schema);
    }

    /** The protocol has neither {@code char} nor {@code varchar}, and Python's client fails on them. */
    private static void respellStrings(JsonNode fieldOrType) {
        if (fieldOrType instanceof ObjectNode node) {
            node.path("fields").forEach(PlainSchema::respellStrings);
            for (String key : KEYS_OF_TYPES) {
                if (Schemas.isBoundedString(node.path(key).stringValue(""))) {
                    node.put(key, "string");
                }
                respellStrings(node.path(key));
            }
        }
    }
}
