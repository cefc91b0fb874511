package io.deltafeed.schema;

import io.deltafeed.schema.ColumnType.ArrayOf;
import io.deltafeed.schema.ColumnType.Decimal;
import io.deltafeed.schema.ColumnType.MapOf;
import io.deltafeed.schema.ColumnType.Scalar;
import io.deltafeed.schema.ColumnType.Struct;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** How rows that were written under one schema read under a later one. */
public final class Evolution {
    private static final List<Scalar> INTEGERS = List.of(Scalar.BYTE, Scalar.SHORT, Scalar.INTEGER, Scalar.LONG);

    private Evolution() {}

    /** The later schema, in which each field whose earlier type does not fit is null. */
    public static Struct readable(Struct earlier, Struct later) {
        return new Struct(later.fields().stream()
                .map(field -> {
                    Field was = counterpart(field, earlier);
                    if (was == null) {
                        return field;
                    }
                    ColumnType type = readable(was.type(), field.type());
                    return type == null
                            ? field.with(field.type(), Field.Source.NOWHERE)
                            : field.with(type, field.source());
                })
                .toList());
    }

    /** Whether every earlier value can still be read: the schema was added to or widened, not replaced. */
    public static boolean keepsEverything(ColumnType earlier, ColumnType later) {
        if (earlier instanceof Struct from && later instanceof Struct to) {
            return from.fields().stream().allMatch(was -> {
                Field field = counterpart(was, to);
                return field != null && field.source() == was.source() && keepsEverything(was.type(), field.type());
            });
        }
        if (earlier instanceof ArrayOf from && later instanceof ArrayOf to) {
            return keepsEverything(from.element(), to.element());
        }
        if (earlier instanceof MapOf from && later instanceof MapOf to) {
            return keepsEverything(from.key(), to.key()) && keepsEverything(from.value(), to.value());
        }
        return widens(earlier, later);
    }

    private static @Nullable ColumnType readable(ColumnType earlier, ColumnType later) {
        if (earlier instanceof Struct from && later instanceof Struct to) {
            return readable(from, to);
        }
        if (earlier instanceof ArrayOf from && later instanceof ArrayOf to) {
            ColumnType element = readable(from.element(), to.element());
            return element == null ? null : new ArrayOf(element);
        }
        if (earlier instanceof MapOf from && later instanceof MapOf to) {
            ColumnType key = readable(from.key(), to.key());
            ColumnType value = readable(from.value(), to.value());
            return key == null || value == null ? null : new MapOf(key, value);
        }
        return widens(earlier, later) ? later : null;
    }

    /** The same field in another version of its struct, whatever its name is there. */
    public static @Nullable Field counterpart(Field field, Struct other) {
        Integer id = field.id();
        List<Field> same = id != null && other.fields().stream().anyMatch(candidate -> candidate.id() != null)
                ? other.fields().stream()
                        .filter(candidate -> id.equals(candidate.id()))
                        .toList()
                : field.placesAmong(other.fields(), Field::physicalName);
        return same.isEmpty() ? null : same.get(0);
    }

    /** The protocol's type widenings, and no change at all. */
    private static boolean widens(ColumnType from, ColumnType to) {
        if (from.equals(to) || from == Scalar.VOID) {
            return true;
        }
        if (from instanceof Scalar integer && INTEGERS.contains(integer)) {
            if (to instanceof Scalar scalar) {
                return INTEGERS.indexOf(scalar) > INTEGERS.indexOf(integer)
                        || (scalar == Scalar.DOUBLE && integer != Scalar.LONG);
            }
            return widens(new Decimal(integer == Scalar.LONG ? 20 : 10, 0), to);
        }
        if (from instanceof Decimal narrow && to instanceof Decimal wide) {
            int moreScale = wide.scale() - narrow.scale();
            return moreScale >= 0 && wide.precision() - narrow.precision() >= moreScale;
        }
        return (from == Scalar.FLOAT && to == Scalar.DOUBLE) || (from == Scalar.DATE && to == Scalar.TIMESTAMP_NTZ);
    }
}
