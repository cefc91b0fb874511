package io.deltafeed.config;

import java.util.List;

public record ShareConfig(String name, List<SchemaConfig> schemas) {
    public ShareConfig {
        schemas = List.copyOf(schemas);
    }

    public List<TableConfig> tables() {
        return schemas.stream().flatMap(schema -> schema.tables().stream()).toList();
    }
}
