package io.deltafeed.registry;

import java.util.Optional;

/** The ids that the Avro schemas of one topic have in a registry. Each call may wait, and may fail by name. Thread-safe. */
public interface SchemaIds {
    enum Role {
        KEY,
        VALUE
    }

    /** Takes the schema as JSON text. */
    int idOf(Role role, String schema);

    /** Empty if there is no Avro schema with that id. */
    Optional<String> schemaOf(int id);
}
