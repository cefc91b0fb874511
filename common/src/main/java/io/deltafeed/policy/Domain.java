package io.deltafeed.policy;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.deltafeed.schema.ColumnType;
import io.deltafeed.schema.ColumnType.Decimal;
import io.deltafeed.schema.ColumnType.Scalar;
import io.deltafeed.schema.PartitionText;
import io.deltafeed.sql.Condition.Literal;
import io.deltafeed.vector.Constants;
import io.deltafeed.vector.Vector;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Values that can be compared with each other.
 *
 * @param reader gives a value that is not null
 */
record Domain<T>(Domain.Reader<T> reader, Comparator<T> order, Function<Literal, T> literals) {
    private static final BigDecimal MICROS_PER_DAY = BigDecimal.valueOf(86_400_000_000L);

    @FunctionalInterface
    interface Reader<T> {
        T read(Vector vector, int index);
    }

    /** Compares a value that is not null with a fixed one. */
    @FunctionalInterface
    interface Comparison {
        int of(Vector vector, int index);
    }

    private enum Family {
        EXACT,
        FLOATING,
        TIME,
        BOOLEAN,
        BYTES
    }

    /** Empty for a type whose values have no order. {@link #literals} throws if a literal is of another kind. */
    static Optional<Domain<?>> of(ColumnType type) {
        return familyOf(type).map(family -> of(type, family));
    }

    /** A comparison of a value of one type with a value of another, if SQL has one. */
    static Optional<Pair<?>> pair(ColumnType left, ColumnType right) {
        Set<Family> families = EnumSet.noneOf(Family.class);
        if (familyOf(left).isEmpty() || familyOf(right).isEmpty()) {
            return Optional.empty();
        }
        Stream.of(left, right).forEach(type -> families.add(familyOf(type).orElseThrow()));
        if (families.equals(EnumSet.of(Family.BYTES))) {
            return Optional.of(new Pair<>(bytes(), bytes()));
        } else if (families.contains(Family.FLOATING)
                && EnumSet.of(Family.FLOATING, Family.EXACT).containsAll(families)) {
            return Optional.of(new Pair<>(floating(left), floating(right)));
        }
        return families.size() == 1 ? Optional.of(new Pair<>(exact(left), exact(right))) : Optional.empty();
    }

    /** The usual cases, strings and whole numbers, make no object for each row. */
    Comparison comparedTo(T value, ColumnType type) {
        if (value instanceof byte[] bytes) {
            return (vector, i) -> {
                Vector.Bytes slices = (Vector.Bytes) vector;
                return Arrays.compareUnsigned(
                        slices.array(i), slices.start(i), slices.start(i) + slices.length(i), bytes, 0, bytes.length);
            };
        } else if (value instanceof BigDecimal number
                && type instanceof Scalar
                && type != Scalar.DATE
                && number.compareTo(BigDecimal.valueOf(number.longValue())) == 0) {
            long whole = number.longValue();
            return (vector, i) -> Long.compare(((Vector.Longs) vector).get(i), whole);
        }
        return (vector, i) -> order.compare(reader.read(vector, i), value);
    }

    record Pair<T>(Domain<T> left, Domain<T> right) {
        int compare(Vector first, Vector second, int index) {
            return left.order.compare(left.reader.read(first, index), right.reader.read(second, index));
        }
    }

    private static Domain<?> of(ColumnType type, Family family) {
        return switch (family) {
            case EXACT, TIME, BOOLEAN -> exact(type);
            case FLOATING -> floating(type);
            case BYTES -> bytes();
        };
    }

    private static Optional<Family> familyOf(ColumnType type) {
        if (!(type instanceof Scalar scalar)) {
            return type instanceof Decimal ? Optional.of(Family.EXACT) : Optional.empty();
        }
        return switch (scalar) {
            case BYTE, SHORT, INTEGER, LONG -> Optional.of(Family.EXACT);
            case FLOAT, DOUBLE -> Optional.of(Family.FLOATING);
            case DATE, TIMESTAMP, TIMESTAMP_NTZ -> Optional.of(Family.TIME);
            case BOOLEAN -> Optional.of(Family.BOOLEAN);
            case STRING, BINARY -> Optional.of(Family.BYTES);
            case VARIANT, VOID -> Optional.empty();
        };
    }

    private static Domain<BigDecimal> exact(ColumnType type) {
        Reader<BigDecimal> longs = (vector, i) -> BigDecimal.valueOf(((Vector.Longs) vector).get(i));
        Reader<BigDecimal> reader = type instanceof Decimal decimal
                ? (vector, i) -> new BigDecimal(((Vector.Decimals) vector).unscaled(i), decimal.scale())
                : type == Scalar.DATE ? (vector, i) -> longs.read(vector, i).multiply(MICROS_PER_DAY) : longs;
        return new Domain<>(reader, Comparator.naturalOrder(), literal -> switch (familyOf(type)
                .orElseThrow()) {
            case BOOLEAN ->
                Boolean.parseBoolean(text(literal, Literal.Kind.BOOLEAN)) ? BigDecimal.ONE : BigDecimal.ZERO;
            case TIME -> longs.read(time(type, text(literal, Literal.Kind.TIME, Literal.Kind.STRING)), 0);
            default -> new BigDecimal(text(literal, Literal.Kind.NUMBER));
        });
    }

    /** As in Spark, the two zeros are equal, and NaN is equal to itself and above all else. */
    private static Domain<Double> floating(ColumnType type) {
        Reader<BigDecimal> exact = exact(type).reader();
        return new Domain<>(
                (vector, i) -> vector instanceof Vector.Doubles doubles
                        ? doubles.get(i)
                        : exact.read(vector, i).doubleValue(),
                (a, b) -> Double.compare(a + 0.0, b + 0.0),
                literal -> {
                    String text = text(literal, Literal.Kind.NUMBER);
                    return type == Scalar.FLOAT ? (double) Float.parseFloat(text) : Double.parseDouble(text);
                });
    }

    private static Domain<byte[]> bytes() {
        return new Domain<>(
                (vector, i) -> ((Vector.Bytes) vector).copy(i),
                Arrays::compareUnsigned,
                literal -> text(literal, Literal.Kind.STRING).getBytes(UTF_8));
    }

    private static Vector time(ColumnType type, String text) {
        Scalar asType = type == Scalar.TIMESTAMP ? Scalar.TIMESTAMP : Scalar.TIMESTAMP_NTZ;
        String spelled = PartitionText.respell(asType, text);
        if (spelled == null) {
            throw new IllegalArgumentException();
        }
        return Constants.of(asType, spelled).apply(1);
    }

    private static String text(Literal literal, Literal.Kind... allowed) {
        if (!List.of(allowed).contains(literal.kind())) {
            throw new IllegalArgumentException();
        }
        return literal.text();
    }
}
