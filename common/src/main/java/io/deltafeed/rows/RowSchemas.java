package io.deltafeed.rows;

import io.deltafeed.actions.Metadata;
import io.deltafeed.actions.TableState;
import io.deltafeed.log.DeltaTable;
import io.deltafeed.registry.SchemaIds;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What a table's events hold at one version, worked out without reading a row. Each call waits for storage. */
public final class RowSchemas {
    private RowSchemas() {}

    /** Fails as reading that version would, if its schema does not suit the keys, the policy or the format. */
    public static void check(DeltaTable table, RowOptions options, long version) {
        avro(table, options, version);
    }

    /** The Avro schemas as JSON text, the key's first. There are none for another format, or a table without a schema. */
    public static Map<SchemaIds.Role, String> avro(DeltaTable table, RowOptions options, long version) {
        Map<SchemaIds.Role, String> schemas = new EnumMap<>(SchemaIds.Role.class);
        RowOptions recording = options.withSchemaIds(new SchemaIds() {
            @Override
            public int idOf(Role role, String schema) {
                schemas.put(role, schema);
                return 0;
            }

            @Override
            public Optional<String> schemaOf(int id) {
                return Optional.empty();
            }
        });
        TableState state = table.stateAt(version);
        if (state.metadata().hasSchema()) {
            Binding.of(
                    recording,
                    recording.rowFormat(),
                    recording.plannerFor(table).shapeAt(version, state));
        }
        return schemas;
    }

    /** The names in the options' {@code columns} that the version lacks, and that its events therefore leave out. */
    public static List<String> absentColumns(DeltaTable table, RowOptions options, long version) {
        Metadata metadata = table.stateAt(version).metadata();
        return metadata.hasSchema() ? options.shapes().absentColumns(metadata) : List.of();
    }
}
