package io.deltafeed.rows.parquet;

import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.BINARY;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.BOOLEAN;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.DOUBLE;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.FLOAT;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.INT32;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.INT64;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.INT96;

import io.deltafeed.core.JsonBytes;
import io.deltafeed.rows.json.Floats;
import io.deltafeed.rows.json.ValueForm;
import io.deltafeed.schema.ColumnType;
import io.deltafeed.schema.ColumnType.Decimal;
import io.deltafeed.schema.ColumnType.Scalar;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import org.apache.parquet.column.values.ValuesReader;
import org.apache.parquet.schema.LogicalTypeAnnotation.DateLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.IntLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

/** Writes a stored primitive as the type that the table's schema gives it, which may be wider. */
final class ScalarWriters {
    private static final long MICROS_PER_DAY = 86_400_000_000L;
    private static final long JULIAN_DAY_OF_EPOCH = 2_440_588;

    private final ValueForm form;
    private final Calendars calendars;

    private interface Conversion {
        void write(ValuesReader in, JsonBytes out);
    }

    ScalarWriters(ValueForm form, Calendars calendars) {
        this.form = form;
        this.calendars = calendars;
    }

    ValueWriter of(ColumnType type, Node leaf) {
        Conversion conversion = conversion(type, leaf);
        Column column = leaf.open();
        return out -> {
            if (column.hasValue()) {
                conversion.write(column.values(), out);
            } else {
                out.nullValue();
            }
            column.advance();
        };
    }

    /** A type that does not fit fails at its first value, because some writers store an all-null column as any type. */
    private Conversion conversion(ColumnType type, Node leaf) {
        Conversion mismatch = (in, out) -> {
            throw leaf.isNot(type);
        };
        PrimitiveType stored = leaf.type().asPrimitiveType();
        PrimitiveTypeName physical = stored.getPrimitiveTypeName();
        boolean isBytes = physical == BINARY || physical == FIXED_LEN_BYTE_ARRAY;
        if (type instanceof Decimal decimal) {
            boolean fits =
                    isInteger(stored) || stored.getLogicalTypeAnnotation() instanceof DecimalLogicalTypeAnnotation;
            return fits ? decimal(stored, decimal.scale()) : mismatch;
        }
        return switch (type instanceof Scalar scalar ? scalar : Scalar.VOID) {
            case BOOLEAN -> physical == BOOLEAN ? (in, out) -> out.bool(in.readBoolean()) : mismatch;
            case BYTE -> integer(stored, Byte.MAX_VALUE, mismatch);
            case SHORT -> integer(stored, Short.MAX_VALUE, mismatch);
            case INTEGER -> integer(stored, Integer.MAX_VALUE, mismatch);
            case LONG -> integer(stored, Long.MAX_VALUE, mismatch);
            case FLOAT -> physical == FLOAT ? (in, out) -> Floats.write(out, in.readFloat(), form) : mismatch;
            case DOUBLE -> doubles(stored, mismatch);
            case STRING -> isBytes ? ScalarWriters::string : mismatch;
            case BINARY -> isBytes ? (in, out) -> out.base64(in.readBytes().getBytesUnsafe()) : mismatch;
            case DATE -> physical == INT32 ? (in, out) -> form.date(out, calendars.day(in.readInteger())) : mismatch;
            case TIMESTAMP -> timestamp(stored, true, mismatch);
            case TIMESTAMP_NTZ -> timestamp(stored, false, mismatch);
            case VARIANT, VOID -> mismatch;
        };
    }

    private static boolean isInteger(PrimitiveType stored) {
        var meaning = stored.getLogicalTypeAnnotation();
        return (stored.getPrimitiveTypeName() == INT32 || stored.getPrimitiveTypeName() == INT64)
                && (meaning == null || meaning instanceof IntLogicalTypeAnnotation);
    }

    /** A table that was converted from Parquet has an integer column where Spark knew no better type. */
    private static boolean isCount(PrimitiveType stored) {
        var meaning = stored.getLogicalTypeAnnotation();
        return (stored.getPrimitiveTypeName() == INT32 || stored.getPrimitiveTypeName() == INT64)
                && (meaning instanceof TimestampLogicalTypeAnnotation
                        || meaning instanceof TimeLogicalTypeAnnotation
                        || meaning instanceof DateLogicalTypeAnnotation
                        || (meaning instanceof DecimalLogicalTypeAnnotation decimal && decimal.getScale() == 0));
    }

    private static ToLongFunction<ValuesReader> integers(PrimitiveType stored) {
        if (stored.getPrimitiveTypeName() == INT64) {
            return ValuesReader::readLong;
        }
        return isUnsigned(stored) ? in -> Integer.toUnsignedLong(in.readInteger()) : ValuesReader::readInteger;
    }

    private static boolean isUnsigned(PrimitiveType stored) {
        return stored.getLogicalTypeAnnotation() instanceof IntLogicalTypeAnnotation integer && !integer.isSigned();
    }

    /** The value decides, not the stored width: delta-rs can write 64 bits into a column of 32. */
    private static Conversion integer(PrimitiveType stored, long max, Conversion mismatch) {
        if (!isInteger(stored) && !isCount(stored)) {
            return mismatch;
        }
        ToLongFunction<ValuesReader> integers = integers(stored);
        long min = isUnsigned(stored) ? 0 : -max - 1;
        return (in, out) -> {
            long value = integers.applyAsLong(in);
            if (value < min || value > max) {
                mismatch.write(in, out);
            }
            out.number(value);
        };
    }

    private Conversion doubles(PrimitiveType stored, Conversion mismatch) {
        if (stored.getPrimitiveTypeName() == DOUBLE) {
            return (in, out) -> Floats.write(out, in.readDouble(), form);
        }
        if (stored.getPrimitiveTypeName() == FLOAT) {
            return (in, out) -> Floats.write(out, (double) in.readFloat(), form);
        }
        if (stored.getPrimitiveTypeName() == INT32 && isInteger(stored)) {
            ToLongFunction<ValuesReader> integers = integers(stored);
            return (in, out) -> Floats.write(out, (double) integers.applyAsLong(in), form);
        }
        return mismatch;
    }

    private Conversion decimal(PrimitiveType stored, int scale) {
        int storedScale = stored.getLogicalTypeAnnotation() instanceof DecimalLogicalTypeAnnotation decimal
                ? decimal.getScale()
                : 0;
        ToLongFunction<ValuesReader> integers = integers(stored);
        Function<ValuesReader, BigDecimal> decimals = switch (stored.getPrimitiveTypeName()) {
            case INT32, INT64 ->
                isUnsigned(stored)
                        ? in -> new BigDecimal(Long.toUnsignedString(integers.applyAsLong(in)))
                        : in -> BigDecimal.valueOf(integers.applyAsLong(in), storedScale);
            default -> in -> new BigDecimal(new BigInteger(in.readBytes().getBytesUnsafe()), storedScale);
        };
        return (in, out) -> form.decimal(out, decimals.apply(in).setScale(scale, RoundingMode.UNNECESSARY));
    }

    private Conversion timestamp(PrimitiveType stored, boolean utc, Conversion mismatch) {
        ToLongFunction<ValuesReader> micros;
        if (stored.getPrimitiveTypeName() == INT96) {
            micros = in -> calendars.int96(int96Micros(in.readBytes().toByteBuffer()));
        } else if (stored.getLogicalTypeAnnotation() instanceof DateLogicalTypeAnnotation && !utc) {
            micros = in -> Math.multiplyExact(calendars.day(in.readInteger()), MICROS_PER_DAY);
        } else if (stored.getLogicalTypeAnnotation() instanceof TimestampLogicalTypeAnnotation timestamp) {
            ToLongFunction<ValuesReader> raw = switch (timestamp.getUnit()) {
                case MILLIS -> in -> Math.multiplyExact(in.readLong(), 1000);
                case MICROS -> ValuesReader::readLong;
                case NANOS -> in -> Math.floorDiv(in.readLong(), 1000);
            };
            micros = utc ? in -> calendars.int64(raw.applyAsLong(in)) : raw;
        } else {
            return mismatch;
        }
        return (in, out) -> form.timestamp(out, micros.applyAsLong(in), utc);
    }

    private static long int96Micros(ByteBuffer value) {
        long nanosOfDay = value.order(ByteOrder.LITTLE_ENDIAN).getLong(value.position());
        int julianDay = value.getInt(value.position() + Long.BYTES);
        return (julianDay - JULIAN_DAY_OF_EPOCH) * MICROS_PER_DAY + nanosOfDay / 1000;
    }

    private static void string(ValuesReader in, JsonBytes out) {
        ByteBuffer text = in.readBytes().toByteBuffer();
        out.string(text.array(), text.arrayOffset() + text.position(), text.remaining());
    }
}
