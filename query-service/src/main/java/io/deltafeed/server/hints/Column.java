package io.deltafeed.server.hints;

import io.deltafeed.actions.Metadata;
import io.deltafeed.schema.Field;
import io.deltafeed.schema.Schemas;
import java.util.List;

/** A top-level column that hints can refer to. */
record Column(Field field, TypeFamily domain) {
    static List<Column> of(Metadata metadata) {
        return Schemas.declaredColumns(metadata.schema(), metadata.schemaString()).stream()
                .map(column -> new Column(column.field(), TypeFamily.of(column)))
                .toList();
    }

    String name() {
        return field.name();
    }
}
