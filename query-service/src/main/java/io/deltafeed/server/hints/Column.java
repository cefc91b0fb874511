package io.deltafeed.server.hints;

import io.deltafeed.actions.Metadata;
import io.deltafeed.schema.Field;
import io.deltafeed.schema.Schemas;
import java.util.List;
import java.util.stream.IntStream;
import tools.jackson.databind.JsonNode;

/** A top-level column that hints can refer to. */
record Column(Field field, Domain domain) {
    static List<Column> of(Metadata metadata) {
        List<Field> fields = Schemas.of(metadata).fields();
        JsonNode written = Schemas.json(metadata).path("fields");
        return IntStream.range(0, fields.size())
                .mapToObj(i -> new Column(fields.get(i), domainOf(written.path(i))))
                .toList();
    }

    String name() {
        return field.name();
    }

    private static Domain domainOf(JsonNode field) {
        return field.path("metadata").has("__COLLATIONS")
                ? Domain.UNORDERED
                : Domain.ofDeltaType(field.path("type").asString(""));
    }
}
