package io.deltafeed.vector;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.deltafeed.core.Timestamps;
import io.deltafeed.parquet.Values;
import io.deltafeed.schema.ColumnType;
import io.deltafeed.schema.ColumnType.Decimal;
import io.deltafeed.schema.ColumnType.Scalar;
import io.deltafeed.schema.PartitionText;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.time.Instant;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

/** Vectors that repeat one value, such as that of a file's partition. */
public final class Constants {
    private Constants() {}

    /** Takes the text as {@link PartitionText} spells it, and gives a vector of any size. */
    public static IntFunction<Vector> of(ColumnType type, String text) {
        return type instanceof Decimal decimal
                ? decimals(new BigDecimal(text)
                        .setScale(decimal.scale(), RoundingMode.UNNECESSARY)
                        .unscaledValue())
                : scalars((Scalar) type, text);
    }

    private static IntFunction<Vector> scalars(Scalar type, String text) {
        return switch (type) {
            case STRING, BINARY -> bytes(text.getBytes(UTF_8));
            case BOOLEAN -> longs(Boolean.parseBoolean(text) ? 1 : 0);
            case BYTE, SHORT, INTEGER, LONG -> longs(Long.parseLong(text));
            case FLOAT -> doubles(Float.parseFloat(text));
            case DOUBLE -> doubles(Double.parseDouble(text));
            case DATE -> longs(LocalDate.parse(text).toEpochDay());
            case TIMESTAMP, TIMESTAMP_NTZ -> {
                // The log does not record the zone of a writer that gave none, so that is taken as UTC.
                Instant at = Timestamps.parse(text).orElseThrow();
                yield longs(at.getEpochSecond() * 1_000_000 + at.getNano() / 1000);
            }
            case VARIANT, VOID -> throw new IllegalArgumentException("no partition column has this type");
        };
    }

    private static IntFunction<Vector> longs(long value) {
        return size -> new Vector.Longs(null, filled(size, value));
    }

    private static IntFunction<Vector> doubles(double value) {
        return size -> {
            double[] values = new double[size];
            Arrays.fill(values, value);
            return new Vector.Doubles(null, values);
        };
    }

    private static IntFunction<Vector> decimals(BigInteger digits) {
        return size -> new Vector.Decimals(
                null,
                filled(size, digits.longValue()),
                digits.bitLength() < Long.SIZE
                        ? Map.of()
                        : IntStream.range(0, size).boxed().collect(Collectors.toMap(i -> i, i -> digits)));
    }

    private static IntFunction<Vector> bytes(byte[] value) {
        return size -> {
            Values slices = new Values(PrimitiveTypeName.BINARY, size);
            Arrays.fill(slices.arrays, value);
            Arrays.fill(slices.lengths, value.length);
            return new Vector.Bytes(null, slices);
        };
    }

    private static long[] filled(int size, long value) {
        long[] values = new long[size];
        Arrays.fill(values, value);
        return values;
    }
}
