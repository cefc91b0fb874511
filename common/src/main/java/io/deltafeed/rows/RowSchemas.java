package io.deltafeed.rows;

import io.deltafeed.actions.Metadata;
import io.deltafeed.actions.TableState;
import io.deltafeed.core.Sequence;
import io.deltafeed.log.DeltaTable;
import io.deltafeed.registry.SchemaIds;
import io.deltafeed.rows.plan.RowShape;
import io.deltafeed.rows.plan.Shapes;
import io.deltafeed.rows.plan.VersionPlan;
import io.deltafeed.rows.plan.VersionPlanner;
import io.deltafeed.rows.stages.Binding;
import io.deltafeed.schema.ColumnType;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What a table's events hold, worked out without reading a row. Each call waits for storage. */
public final class RowSchemas {
    private RowSchemas() {}

    /** Fails as reading that version would, if its schema does not suit the keys, the policy or the format. */
    public static void check(DeltaTable table, RowOptions options, long version) {
        avro(table, options, version);
    }

    /** Fails as a stream from that position would, for any cause that the log alone shows. It reads each commit. */
    public static void check(DeltaTable table, RowOptions options, StreamPosition from, long lastVersion) {
        RowOptions unregistered = recording(options, new EnumMap<>(SchemaIds.Role.class));
        RowShape bound = null;
        try (Sequence<VersionPlan> plans = new VersionPlanner(table, options).range(from, lastVersion)) {
            for (VersionPlan plan = plans.next(); plan != null; plan = plans.next()) {
                if (!plan.shape().equals(bound) && plan.splitsFrom(0, 0).first() != null) {
                    Binding.of(unregistered, Binding.formatOf(unregistered), plan.shape());
                    bound = plan.shape();
                }
            }
        }
    }

    /** The Avro schemas as JSON text, the key's first. There are none for another format, or a table without a schema. */
    public static Map<SchemaIds.Role, String> avro(DeltaTable table, RowOptions options, long version) {
        Map<SchemaIds.Role, String> schemas = new EnumMap<>(SchemaIds.Role.class);
        RowOptions recording = recording(options, schemas);
        TableState state = table.stateAt(version);
        if (state.metadata().hasSchema()) {
            Binding.of(recording, Binding.formatOf(recording), new VersionPlanner(table, recording).shapeAt(version));
        }
        return schemas;
    }

    /** The names in the options' {@code columns} that the version lacks, and that its events therefore leave out. */
    public static List<String> absentColumns(DeltaTable table, RowOptions options, long version) {
        Metadata metadata = table.stateAt(version).metadata();
        return metadata.hasSchema() ? new Shapes(options).absentColumns(metadata) : List.of();
    }

    /** Whether that version's events hold a timestamp, so that they depend on the form's {@code timestamps}. */
    public static boolean holdTimestamps(DeltaTable table, RowOptions options, long version) {
        ColumnType row =
                new VersionPlanner(table, options).shapeAt(version).masked().row();
        return options.form().envelope() == EventForm.Envelope.FLAT
                || row.contains(ColumnType.Scalar.TIMESTAMP)
                || row.contains(ColumnType.Scalar.TIMESTAMP_NTZ);
    }

    /** Whether rows that were published at the one version have other columns or keys at the other. */
    public static boolean outdateCopies(DeltaTable table, RowOptions options, long earlierVersion, long version) {
        return new VersionPlanner(table, options).outdatesCopies(earlierVersion, version);
    }

    /** Keeps the schemas from the registry. */
    private static RowOptions recording(RowOptions options, Map<SchemaIds.Role, String> schemas) {
        return options.withSchemaIds(new SchemaIds() {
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
    }
}
