package io.deltafeed.schema;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A type of Delta's schema. */
public sealed interface ColumnType {
    /** Whether this type is the scalar, or holds it at any depth. */
    default boolean contains(Scalar scalar) {
        if (this instanceof Struct struct) {
            return struct.fields().stream().anyMatch(field -> field.type().contains(scalar));
        } else if (this instanceof ArrayOf array) {
            return array.element().contains(scalar);
        } else if (this instanceof MapOf map) {
            return map.key().contains(scalar) || map.value().contains(scalar);
        }
        return this == scalar;
    }

    enum Scalar implements ColumnType {
        BOOLEAN,
        BYTE,
        SHORT,
        INTEGER,
        LONG,
        FLOAT,
        DOUBLE,
        STRING,
        BINARY,
        DATE,
        TIMESTAMP,
        TIMESTAMP_NTZ,
        VARIANT,
        VOID
    }

    record Decimal(int precision, int scale) implements ColumnType {}

    record Struct(List<Field> fields) implements ColumnType {
        /** Null if the name means none of them, or several. */
        public @Nullable Field field(String name) {
            List<Field> meant = ColumnNames.meantBy(name, fields, Field::name);
            return meant.size() == 1 ? meant.get(0) : null;
        }
    }

    record ArrayOf(ColumnType element) implements ColumnType {}

    record MapOf(ColumnType key, ColumnType value) implements ColumnType {}

    /** A type that this release cannot read. It is an error only in a column that is asked for. */
    record Unknown(String name) implements ColumnType {}
}
