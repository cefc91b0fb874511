package io.deltafeed.schema;

import java.util.List;
import java.util.Locale;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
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

    /** As a schema spells it, without what a nested type holds. */
    default String sqlName() {
        if (this instanceof Scalar scalar) {
            return scalar.name().toLowerCase(Locale.ROOT);
        } else if (this instanceof Decimal decimal) {
            return "decimal(" + decimal.precision() + "," + decimal.scale() + ")";
        } else if (this instanceof Unknown unknown) {
            return unknown.name();
        }
        return this instanceof Struct ? "struct" : this instanceof ArrayOf ? "array" : "map";
    }

    default boolean isNested() {
        return this instanceof Struct || this instanceof ArrayOf || this instanceof MapOf;
    }

    /** This struct, or the outermost structs inside this array or map. */
    default Stream<Struct> structs() {
        if (this instanceof ArrayOf array) {
            return array.element().structs();
        } else if (this instanceof MapOf map) {
            return Stream.concat(map.key().structs(), map.value().structs());
        }
        return this instanceof Struct struct ? Stream.of(struct) : Stream.empty();
    }

    /** With each of its {@link #structs} replaced. */
    default ColumnType mapStructs(UnaryOperator<Struct> change) {
        if (this instanceof ArrayOf array) {
            return new ArrayOf(array.element().mapStructs(change));
        } else if (this instanceof MapOf map) {
            return new MapOf(map.key().mapStructs(change), map.value().mapStructs(change));
        }
        return this instanceof Struct struct ? change.apply(struct) : this;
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

        /** As it is once its hashes have been made. */
        public Struct masked() {
            return new Struct(fields.stream().map(Field::masked).toList());
        }
    }

    record ArrayOf(ColumnType element) implements ColumnType {}

    record MapOf(ColumnType key, ColumnType value) implements ColumnType {
        /** One entry, as a map's vector holds it. */
        public Struct entry() {
            return new Struct(List.of(Field.named("key", key), Field.named("value", value)));
        }
    }

    /** A type that this release cannot read. It is an error only in a column that is asked for. */
    record Unknown(String name) implements ColumnType {}
}
