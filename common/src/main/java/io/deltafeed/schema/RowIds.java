package io.deltafeed.schema;

import static java.util.Objects.requireNonNull;

import io.deltafeed.actions.Metadata;
import io.deltafeed.schema.ColumnType.Struct;
import java.util.List;
import java.util.stream.Stream;

/** The column {@code _row_id}, which a table with row tracking has without declaring it. */
public final class RowIds {
    public static final String COLUMN = "_row_id";

    private static final String STORED_NAME = "delta.rowTracking.materializedRowIdColumnName";

    private RowIds() {}

    /** A table that only supports row tracking does not keep a row's id when it rewrites the row. */
    public static boolean areTracked(Metadata metadata) {
        return metadata.setting("delta.enableRowTracking").equals("true")
                && metadata.configuration().get(STORED_NAME) != null;
    }

    public static boolean isNamed(String name) {
        return name.equalsIgnoreCase(COLUMN);
    }

    /** The schema with the ids as its last column, if they are tracked and no real column has their name. */
    public static Struct addTo(Struct schema, Metadata metadata) {
        if (!areTracked(metadata) || schema.field(COLUMN) != null) {
            return schema;
        }
        String stored = requireNonNull(metadata.configuration().get(STORED_NAME));
        Field ids = new Field(COLUMN, ColumnType.Scalar.LONG, stored, null, Field.Source.ROW_ID, List.of(), false);
        return new Struct(
                Stream.concat(schema.fields().stream(), Stream.of(ids)).toList());
    }
}
