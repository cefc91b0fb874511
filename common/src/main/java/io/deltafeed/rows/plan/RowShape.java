package io.deltafeed.rows.plan;

import static java.util.Objects.requireNonNullElse;

import io.deltafeed.core.ErrorCode;
import io.deltafeed.schema.ColumnNames;
import io.deltafeed.schema.ColumnType.Struct;
import io.deltafeed.schema.Evolution;
import io.deltafeed.schema.Field;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What the rows and keys of events hold under one schema. A table without keys has a key of no fields. */
public record RowShape(Struct row, Struct key) {
    /** No {@code columns} means all of them. */
    public static RowShape of(Struct schema, List<String> keys, List<String> columns) {
        Set<String> wanted = columns.stream()
                .flatMap(name -> ColumnNames.meantBy(name, schema.fields(), Field::name).stream())
                .map(Field::name)
                .collect(Collectors.toSet());
        List<Field> row = schema.fields().stream()
                .filter(field -> columns.isEmpty() || wanted.contains(field.name()))
                .toList();
        return new RowShape(
                new Struct(row),
                new Struct(keys.stream().map(name -> key(name, schema)).toList()));
    }

    public boolean isKeyed() {
        return !key.fields().isEmpty();
    }

    /** The columns to read: the row's, and then those of the key that are not among them. */
    public List<Field> columns() {
        return Stream.concat(
                        row.fields().stream(),
                        key.fields().stream().filter(field -> !row.fields().contains(field)))
                .toList();
    }

    /** For rows that were written under an earlier schema: each keeps the key under which it was published. */
    RowShape forRowsOf(Struct earlier) {
        List<Field> keys = key.fields().stream()
                .map(field -> requireNonNullElse(earlier.field(field.name()), field))
                .toList();
        return new RowShape(Evolution.readable(earlier, row), new Struct(keys));
    }

    private static Field key(String name, Struct schema) {
        Field field = schema.field(name);
        if (field == null) {
            List<String> names = schema.fields().stream().map(Field::name).toList();
            throw ErrorCode.KEY_COLUMN_MISSING.error(
                    "The key column '%s' is not among the table's columns, %s. Correct rows.keys."
                            .formatted(name, names));
        }
        return field;
    }
}
