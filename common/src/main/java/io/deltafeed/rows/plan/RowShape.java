package io.deltafeed.rows.plan;

import io.deltafeed.policy.RowFilter;
import io.deltafeed.schema.ColumnType.Struct;
import io.deltafeed.schema.Field;
import java.util.List;
import java.util.stream.Stream;

/** What the rows and keys of events hold under one schema. A table without keys has a key of no fields. */
public record RowShape(Struct row, Struct key, RowFilter filter) {
    /** The last field of a key under {@code tableInKey}. */
    public static final String TABLE_FIELD = "_table";

    static final RowShape NO_COLUMNS = new RowShape(new Struct(List.of()), new Struct(List.of()), RowFilter.ALL);

    public boolean isKeyed() {
        return !key.fields().isEmpty();
    }

    public boolean hasTableInKey() {
        return key.fields().stream().anyMatch(field -> field.source() == Field.Source.CONSTANT);
    }

    /** The columns to read: the row's, and then those of the key and the filter that are not among them. */
    public List<Field> columns() {
        Stream<Field> others = Stream.concat(key.fields().stream(), filter.columns().stream());
        return Stream.concat(
                        row.fields().stream(),
                        others.distinct().filter(field -> !row.fields().contains(field)))
                .toList();
    }

    /** Where each field of the key is among the {@link #columns}. */
    public int[] keyColumns() {
        return key.fields().stream().mapToInt(columns()::indexOf).toArray();
    }

    /** As events show it, in which a hashed field is a string. */
    public RowShape masked() {
        return new RowShape(row.masked(), key.masked(), RowFilter.ALL);
    }
}
