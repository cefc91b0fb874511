package io.deltafeed.rows.read;

import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.BINARY;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.BOOLEAN;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.DOUBLE;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.FLOAT;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.INT32;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.INT64;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.INT96;

import io.deltafeed.parquet.Entries;
import io.deltafeed.parquet.Node;
import io.deltafeed.parquet.Projection;
import io.deltafeed.parquet.Values;
import io.deltafeed.runtime.Memory;
import io.deltafeed.schema.ColumnType;
import io.deltafeed.schema.ColumnType.Decimal;
import io.deltafeed.schema.ColumnType.Scalar;
import io.deltafeed.vector.Vector;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HashMap;
import java.util.Map;
import java.util.function.LongToDoubleFunction;
import java.util.function.LongUnaryOperator;
import java.util.stream.IntStream;
import org.apache.parquet.schema.LogicalTypeAnnotation.DateLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.IntLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.jspecify.annotations.Nullable;

/** Reads a stored primitive as the type that the table's schema gives it, which may be wider. */
final class ScalarReaders {
    private static final long MICROS_PER_DAY = 86_400_000_000L;
    private static final long JULIAN_DAY_OF_EPOCH = 2_440_588;
    /** A number of up to 38 digits, with its place in a map. */
    private static final int BYTES_PER_LARGE_DECIMAL = 128;
    /** That of Arrow's widest decimal. Changing the scale computes ten to the power of the difference. */
    private static final int MAX_STORED_SCALE = 76;

    /** It may overwrite the stored values, which nothing else reads. */
    @FunctionalInterface
    private interface Conversion {
        Vector apply(Entries stored, boolean @Nullable [] nulls, Memory memory);
    }

    private final Projection projection;
    private final Calendars calendars;

    ScalarReaders(Projection projection, Calendars calendars) {
        this.projection = projection;
        this.calendars = calendars;
    }

    /** A type that does not fit fails at its first value, because some writers store an all-null column as any type. */
    VectorReader of(ColumnType type, Node leaf) {
        Conversion conversion = conversion(type, leaf);
        int index = projection.add(leaf);
        return (batch, size, memory) -> {
            Entries stored = batch.leaves().get(index);
            VectorReader.requireSize(leaf, stored.size(), size);
            memory.reserve((long) VectorReader.BYTES_PER_INDEX * size);
            if (conversion != null) {
                try {
                    return conversion.apply(stored, Levels.nulls(stored, leaf, size), memory);
                } catch (ArithmeticException | NumberFormatException outOfRange) {
                    throw VectorReader.mismatch(leaf, type);
                }
            } else if (IntStream.range(0, size).anyMatch(stored::hasValue)) {
                throw VectorReader.mismatch(leaf, type);
            }
            return new Vector.Nulls(size);
        };
    }

    private @Nullable Conversion conversion(ColumnType type, Node leaf) {
        PrimitiveType stored = leaf.type().asPrimitiveType();
        PrimitiveTypeName physical = leaf.physical();
        if (type instanceof Decimal decimal) {
            boolean fits = isInteger(stored)
                    || (stored.getLogicalTypeAnnotation() instanceof DecimalLogicalTypeAnnotation meaning
                            && meaning.getScale() <= MAX_STORED_SCALE);
            return fits ? decimals(stored, decimal.scale()) : null;
        }
        return switch (type instanceof Scalar scalar ? scalar : Scalar.VOID) {
            case BOOLEAN -> physical == BOOLEAN ? ScalarReaders::asStored : null;
            case BYTE -> integers(leaf, type, Byte.MAX_VALUE);
            case SHORT -> integers(leaf, type, Short.MAX_VALUE);
            case INTEGER -> integers(leaf, type, Integer.MAX_VALUE);
            case LONG -> integers(leaf, type, Long.MAX_VALUE);
            case FLOAT -> physical == FLOAT ? doubles(stored) : null;
            case DOUBLE -> doubles(stored);
            case STRING, BINARY ->
                physical == BINARY || physical == FIXED_LEN_BYTE_ARRAY
                        ? (entries, nulls, memory) -> new Vector.Bytes(nulls, entries.values())
                        : null;
            case DATE -> physical == INT32 ? longs(day -> calendars.day((int) day)) : null;
            case TIMESTAMP -> timestamps(stored, true);
            case TIMESTAMP_NTZ -> timestamps(stored, false);
            case VARIANT, VOID -> null;
        };
    }

    private static Vector asStored(Entries stored, boolean @Nullable [] nulls, Memory memory) {
        return new Vector.Longs(nulls, stored.values().numbers);
    }

    private static Conversion longs(LongUnaryOperator convert) {
        return (stored, nulls, memory) -> {
            long[] numbers = stored.values().numbers;
            for (int i = 0; i < stored.size(); i++) {
                numbers[i] = stored.hasValue(i) ? convert.applyAsLong(numbers[i]) : 0;
            }
            return new Vector.Longs(nulls, numbers);
        };
    }

    private static boolean isInteger(PrimitiveType stored) {
        var meaning = stored.getLogicalTypeAnnotation();
        return isWholeNumber(stored) && (meaning == null || meaning instanceof IntLogicalTypeAnnotation);
    }

    /** A table that was converted from Parquet has an integer column where Spark knew no better type. */
    private static boolean isCount(PrimitiveType stored) {
        var meaning = stored.getLogicalTypeAnnotation();
        return isWholeNumber(stored)
                && (meaning instanceof TimestampLogicalTypeAnnotation
                        || meaning instanceof TimeLogicalTypeAnnotation
                        || meaning instanceof DateLogicalTypeAnnotation
                        || (meaning instanceof DecimalLogicalTypeAnnotation decimal && decimal.getScale() == 0));
    }

    private static boolean isWholeNumber(PrimitiveType stored) {
        return stored.getPrimitiveTypeName() == INT32 || stored.getPrimitiveTypeName() == INT64;
    }

    private static boolean isUnsigned(PrimitiveType stored) {
        return stored.getLogicalTypeAnnotation() instanceof IntLogicalTypeAnnotation integer && !integer.isSigned();
    }

    /** The bits of a stored number that count: an unsigned one of 32 bits has had its sign extended. */
    private static long maskOf(PrimitiveType stored) {
        return isUnsigned(stored) && stored.getPrimitiveTypeName() == INT32 ? 0xFFFF_FFFFL : -1;
    }

    /** The value decides, not the stored width: delta-rs can write 64 bits into a column of 32. */
    private static @Nullable Conversion integers(Node leaf, ColumnType type, long max) {
        PrimitiveType stored = leaf.type().asPrimitiveType();
        if (!isInteger(stored) && !isCount(stored)) {
            return null;
        } else if (!isUnsigned(stored) && max >= (leaf.physical() == INT32 ? Integer.MAX_VALUE : Long.MAX_VALUE)) {
            return ScalarReaders::asStored;
        }
        long mask = maskOf(stored);
        long min = isUnsigned(stored) ? 0 : -max - 1;
        return longs(bits -> {
            long value = bits & mask;
            if (value < min || value > max) {
                throw VectorReader.mismatch(leaf, type);
            }
            return value;
        });
    }

    private static @Nullable Conversion doubles(PrimitiveType stored) {
        long mask = maskOf(stored);
        LongToDoubleFunction convert;
        if (stored.getPrimitiveTypeName() == DOUBLE) {
            convert = Double::longBitsToDouble;
        } else if (stored.getPrimitiveTypeName() == FLOAT) {
            convert = bits -> Float.intBitsToFloat((int) bits);
        } else if (stored.getPrimitiveTypeName() == INT32 && isInteger(stored)) {
            convert = bits -> (double) (bits & mask);
        } else {
            return null;
        }
        return (entries, nulls, memory) -> {
            double[] values = new double[entries.size()];
            for (int i = 0; i < values.length; i++) {
                values[i] = convert.applyAsDouble(entries.values().numbers[i]);
            }
            return new Vector.Doubles(nulls, values);
        };
    }

    private static Conversion decimals(PrimitiveType stored, int scale) {
        int storedScale = stored.getLogicalTypeAnnotation() instanceof DecimalLogicalTypeAnnotation decimal
                ? decimal.getScale()
                : 0;
        boolean isNumber = isWholeNumber(stored);
        boolean keepsDigits = storedScale == scale && !isUnsigned(stored);
        return (entries, nulls, memory) -> {
            Values values = entries.values();
            long[] unscaled = new long[entries.size()];
            Map<Integer, BigInteger> beyondLong = new HashMap<>();
            for (int i = 0; i < unscaled.length; i++) {
                if (!entries.hasValue(i)) {
                    continue;
                } else if (keepsDigits && (isNumber || (values.lengths[i] > 0 && values.lengths[i] <= Long.BYTES))) {
                    unscaled[i] = isNumber ? values.numbers[i] : bigEndian(values, i);
                    continue;
                }
                BigInteger digits = new BigDecimal(storedDigits(stored, values, i), storedScale)
                        .setScale(scale, RoundingMode.UNNECESSARY)
                        .unscaledValue();
                unscaled[i] = digits.longValue();
                if (digits.bitLength() >= Long.SIZE) {
                    memory.reserve(BYTES_PER_LARGE_DECIMAL);
                    beyondLong.put(i, digits);
                }
            }
            return new Vector.Decimals(nulls, unscaled, beyondLong);
        };
    }

    private static long bigEndian(Values values, int index) {
        byte[] array = values.arrays[index];
        int start = values.starts[index];
        long value = array[start];
        for (int i = start + 1; i < start + values.lengths[index]; i++) {
            value = value << Byte.SIZE | Byte.toUnsignedLong(array[i]);
        }
        return value;
    }

    private static BigInteger storedDigits(PrimitiveType stored, Values values, int index) {
        if (!isWholeNumber(stored)) {
            return new BigInteger(values.arrays[index], values.starts[index], values.lengths[index]);
        }
        long bits = values.numbers[index] & maskOf(stored);
        return isUnsigned(stored) ? new BigInteger(Long.toUnsignedString(bits)) : BigInteger.valueOf(bits);
    }

    private @Nullable Conversion timestamps(PrimitiveType stored, boolean utc) {
        if (stored.getPrimitiveTypeName() == INT96) {
            return this::int96Timestamps;
        } else if (stored.getLogicalTypeAnnotation() instanceof DateLogicalTypeAnnotation && !utc) {
            return longs(day -> Math.multiplyExact(calendars.day((int) day), MICROS_PER_DAY));
        } else if (stored.getLogicalTypeAnnotation() instanceof TimestampLogicalTypeAnnotation timestamp) {
            LongUnaryOperator micros = switch (timestamp.getUnit()) {
                case MILLIS -> millis -> Math.multiplyExact(millis, 1000);
                case MICROS -> LongUnaryOperator.identity();
                case NANOS -> nanos -> Math.floorDiv(nanos, 1000);
            };
            return longs(utc ? micros.andThen(calendars::int64) : micros);
        }
        return null;
    }

    private Vector int96Timestamps(Entries stored, boolean @Nullable [] nulls, Memory memory) {
        long[] micros = new long[stored.size()];
        for (int i = 0; i < micros.length; i++) {
            if (stored.hasValue(i)) {
                ByteBuffer value = stored.values().bytesAt(i).order(ByteOrder.LITTLE_ENDIAN);
                long nanosOfDay = value.getLong();
                micros[i] =
                        calendars.int96((value.getInt() - JULIAN_DAY_OF_EPOCH) * MICROS_PER_DAY + nanosOfDay / 1000);
            }
        }
        return new Vector.Longs(nulls, micros);
    }
}
