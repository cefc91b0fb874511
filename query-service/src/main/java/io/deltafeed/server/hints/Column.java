package io.deltafeed.server.hints;

import io.deltafeed.actions.Metadata;
import io.deltafeed.core.Json;
import java.util.Map;
import java.util.TreeMap;
import tools.jackson.databind.JsonNode;

/** A top-level column that hints can refer to. */
record Column(String physicalName, Domain domain, boolean isPartition) {
    /** By logical name, whatever the case. */
    static Map<String, Column> of(Metadata metadata) {
        boolean mapped = !metadata.columnMappingMode().equals("none");
        Map<String, Column> columns = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        for (JsonNode field : Json.MAPPER.readTree(metadata.schemaString()).path("fields")) {
            String name = field.path("name").asString("");
            JsonNode notes = field.path("metadata");
            columns.put(
                    name,
                    new Column(
                            mapped
                                    ? notes.path("delta.columnMapping.physicalName")
                                            .asString(name)
                                    : name,
                            notes.has("__COLLATIONS")
                                    ? Domain.UNORDERED
                                    : Domain.ofDeltaType(field.path("type").asString("")),
                            metadata.partitionColumns().stream().anyMatch(name::equalsIgnoreCase)));
        }
        return columns;
    }
}
