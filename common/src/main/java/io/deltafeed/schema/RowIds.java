package io.deltafeed.schema;

import io.deltafeed.schema.ColumnType.Struct;
import java.util.List;
import java.util.stream.Stream;

/** The column {@code _row_id}, which a table with row tracking has without declaring it. */
public final class RowIds {
    public static final String COLUMN = "_row_id";

    private RowIds() {}

    public static boolean isNamed(String name) {
        return name.equalsIgnoreCase(COLUMN);
    }

    /** The schema with the ids as its last column, unless a real column has their name. */
    public static Struct addTo(Struct schema, String storedName) {
        if (schema.field(COLUMN) != null) {
            return schema;
        }
        Field ids = new Field(COLUMN, ColumnType.Scalar.LONG, storedName, null, Field.Source.ROW_ID, List.of(), false);
        return new Struct(
                Stream.concat(schema.fields().stream(), Stream.of(ids)).toList());
    }
}
