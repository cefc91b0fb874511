package io.deltafeed.schema;

import io.deltafeed.schema.ColumnType.ArrayOf;
import io.deltafeed.schema.ColumnType.Decimal;
import io.deltafeed.schema.ColumnType.MapOf;
import io.deltafeed.schema.ColumnType.Scalar;
import io.deltafeed.schema.ColumnType.Struct;
import java.util.List;
import java.util.function.BiPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** How rows that were written under one schema read under a later one. */
public final class Evolution {
    private static final List<Scalar> INTEGERS = List.of(Scalar.BYTE, Scalar.SHORT, Scalar.INTEGER, Scalar.LONG);

    private Evolution() {}

    /**
     * The later schema, for reading files that were written under the earlier one. Each field is read from where it was
     * stored then, and is null if it was absent or its earlier type does not fit.
     */
    public static Struct readable(Struct earlier, Struct later) {
        return new Struct(later.fields().stream()
                .map(field -> {
                    Field same = counterpart(field, earlier);
                    // Replacing a table gives its columns new physical names.
                    Field was = same != null ? same : earlier.field(field.name());
                    ColumnType type = was == null || (was.hashed() && !field.hashed())
                            ? null
                            : readable(was.type(), field.type());
                    return was == null || type == null
                            ? field.with(field.type(), Field.Source.NOWHERE)
                            : field.storedAs(was, type);
                })
                .toList());
    }

    /** Whether a copy of an earlier value is still right: no field has gone or has another name, and no hash differs. */
    public static boolean keepsCopies(ColumnType earlier, ColumnType later) {
        if (earlier instanceof Struct from && later instanceof Struct to) {
            return from.fields().stream().allMatch(was -> {
                Field field = counterpart(was, to);
                return field != null
                        && field.name().equals(was.name())
                        && field.hashed() == was.hashed()
                        && (was.hashed()
                                ? spellsAlike(was.type(), field.type(), false)
                                : keepsCopies(was.type(), field.type()));
            });
        }
        return holdsForParts(earlier, later, Evolution::keepsCopies, Evolution::widens);
    }

    /**
     * Whether each earlier value has the same bytes in an event as before.
     *
     * @param showsTypes whether those bytes change with a type, even where the digits do not
     */
    public static boolean spellsAlike(ColumnType earlier, ColumnType later, boolean showsTypes) {
        if (earlier instanceof Struct from && later instanceof Struct to) {
            return from.fields().size() == to.fields().size()
                    && IntStream.range(0, from.fields().size()).allMatch(i -> {
                        Field was = from.fields().get(i);
                        Field field = to.fields().get(i);
                        return field.name().equals(was.name())
                                && spellsAlike(was.type(), field.type(), showsTypes && !field.hashed());
                    });
        }
        return holdsForParts(
                earlier,
                later,
                (from, to) -> spellsAlike(from, to, showsTypes),
                (from, to) -> from.equals(to) || (!showsTypes && hasSameDigits(from, to)));
    }

    /** Whether every earlier value can still be read: the schema was added to or widened, not replaced. */
    public static boolean keepsEverything(ColumnType earlier, ColumnType later) {
        if (earlier instanceof Struct from && later instanceof Struct to) {
            return from.fields().stream().allMatch(was -> {
                Field field = counterpart(was, to);
                return field != null && field.source() == was.source() && keepsEverything(was.type(), field.type());
            });
        }
        return holdsForParts(earlier, later, Evolution::keepsEverything, Evolution::widens);
    }

    private static boolean holdsForParts(
            ColumnType earlier,
            ColumnType later,
            BiPredicate<ColumnType, ColumnType> ofParts,
            BiPredicate<ColumnType, ColumnType> ofScalars) {
        if (earlier instanceof ArrayOf from && later instanceof ArrayOf to) {
            return ofParts.test(from.element(), to.element());
        } else if (earlier instanceof MapOf from && later instanceof MapOf to) {
            return ofParts.test(from.key(), to.key()) && ofParts.test(from.value(), to.value());
        }
        return ofScalars.test(earlier, later);
    }

    private static boolean hasSameDigits(ColumnType from, ColumnType to) {
        return from instanceof Decimal narrow
                ? to instanceof Decimal wide && narrow.scale() == wide.scale()
                : from instanceof Scalar one && to instanceof Scalar other && INTEGERS.containsAll(List.of(one, other));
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
