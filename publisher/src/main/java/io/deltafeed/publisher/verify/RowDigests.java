package io.deltafeed.publisher.verify;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.deltafeed.core.Json;
import io.deltafeed.rows.EventForm;
import io.deltafeed.schema.ColumnType;
import io.deltafeed.schema.ColumnType.ArrayOf;
import io.deltafeed.schema.ColumnType.Decimal;
import io.deltafeed.schema.ColumnType.MapOf;
import io.deltafeed.schema.ColumnType.Scalar;
import io.deltafeed.schema.ColumnType.Struct;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.commons.codec.digest.MurmurHash3;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.io.NumberOutput;

/**
 * Makes digests of decoded rows. A row keeps its digest when a column is added, moved or widened: a null field counts
 * for nothing, fields count in any order, and each value is first given the type that its column has now. A value that
 * does not fit that type counts as it is.
 *
 * @param timestamps the form in which the values hold them
 * @param isPlainJson whether the values come from text that says nothing of their types
 */
record RowDigests(EventForm.TimestampForm timestamps, boolean isPlainJson) {
    private static final RowDigests OF_TEXT = new RowDigests(EventForm.TimestampForm.TEXT, true);
    private static final String MIDNIGHT = "T00:00:00.000000";
    private static final long MILLIS_PER_DAY = 86_400_000;

    /** Thread-safe. */
    @FunctionalInterface
    interface Digest {
        long of(@Nullable Object value);
    }

    private record Member(long name, Digest digest) {}

    static Digest of(Struct row, EventForm form) {
        RowDigests digests = new RowDigests(form.timestamps(), form.format() == EventForm.Format.JSON);
        return struct(
                row,
                type -> type.isNested() && form.nested() == EventForm.Nested.JSON ? asText(type) : digests.of(type));
    }

    static long ofBytes(byte[] bytes) {
        return MurmurHash3.hash128x64(bytes)[0];
    }

    private Digest of(ColumnType type) {
        if (type instanceof Struct struct) {
            return struct(struct, this::of);
        } else if (type instanceof ArrayOf array) {
            return array(of(array.element()));
        } else if (type instanceof MapOf map) {
            return map(of(map.key()), of(map.value()));
        } else if (type instanceof Decimal) {
            return RowDigests::ofDecimal;
        } else if (type == Scalar.DOUBLE) {
            return value -> asItIs(value instanceof Number number ? (Object) asDouble(number) : value);
        }
        return type == Scalar.TIMESTAMP_NTZ ? value -> asItIs(asTimestamp(value)) : RowDigests::asItIs;
    }

    private static Digest struct(Struct struct, Function<ColumnType, Digest> digestOf) {
        Map<String, Member> members = new HashMap<>();
        struct.fields()
                .forEach(field ->
                        members.put(field.name(), new Member(asItIs(field.name()), digestOf.apply(field.type()))));
        return value -> {
            if (!(value instanceof Map<?, ?> fields)) {
                return asItIs(value);
            }
            long sum = 1;
            for (Map.Entry<?, ?> field : fields.entrySet()) {
                Member member = members.get((String) field.getKey());
                if (field.getValue() != null) {
                    sum += member == null
                            ? pair(asItIs(field.getKey()), asItIs(field.getValue()))
                            : pair(member.name(), member.digest().of(field.getValue()));
                }
            }
            return sum;
        };
    }

    private static Digest array(Digest element) {
        return value -> value instanceof List<?> items
                ? items.stream().mapToLong(element::of).reduce(1, RowDigests::pair)
                : asItIs(value);
    }

    /** Widening a map's keys may change the order of its entries. */
    private static Digest map(Digest key, Digest item) {
        Digest entry = value -> value instanceof List<?> both && both.size() == 2
                ? pair(key.of(both.get(0)), item.of(both.get(1)))
                : asItIs(value);
        return value -> value instanceof Map<?, ?> byText
                ? 1
                        + byText.entrySet().stream()
                                .mapToLong(each -> pair(key.of(each.getKey()), item.of(each.getValue())))
                                .sum()
                : value instanceof List<?> entries
                        ? 1 + entries.stream().mapToLong(entry::of).sum()
                        : asItIs(value);
    }

    private static Digest asText(ColumnType type) {
        Digest parsed = OF_TEXT.of(type);
        return value -> {
            try {
                return value instanceof String text
                        ? parsed.of(Json.MAPPER.readValue(text, Object.class))
                        : asItIs(value);
            } catch (JacksonException notJson) {
                return asItIs(value);
            }
        };
    }

    private static long ofDecimal(@Nullable Object value) {
        try {
            return asItIs(value == null ? null : new BigDecimal(value.toString()).stripTrailingZeros());
        } catch (NumberFormatException notANumber) {
            return asItIs(value);
        }
    }

    /** Plain JSON spells a float with fewer digits than the same value as a double, so there both get the fewer. */
    private double asDouble(Number number) {
        double value = number.doubleValue();
        return isPlainJson && (float) value == value
                ? Double.parseDouble(NumberOutput.toString((float) value, true))
                : value;
    }

    private @Nullable Object asTimestamp(@Nullable Object value) {
        if (value instanceof LocalDate day) {
            return switch (timestamps) {
                case MILLIS -> day.toEpochDay() * MILLIS_PER_DAY;
                case MICROS -> day.toEpochDay() * MILLIS_PER_DAY * 1000;
                case TEXT -> day + MIDNIGHT;
            };
        }
        return value instanceof String day && !day.contains("T") ? day + MIDNIGHT : value;
    }

    private static long asItIs(@Nullable Object value) {
        if (value == null) {
            return 0;
        } else if (value instanceof String text) {
            return pair(1, ofBytes(text.getBytes(UTF_8)));
        } else if (value instanceof Long || value instanceof Integer) {
            return pair(2, ((Number) value).longValue());
        } else if (value instanceof Double || value instanceof Float) {
            return pair(3, Double.doubleToLongBits(((Number) value).doubleValue()));
        } else if (value instanceof Map || value instanceof List) {
            return pair(4, ofBytes(Json.MAPPER.writeValueAsBytes(value)));
        }
        return pair(
                5,
                ofBytes(value instanceof byte[] bytes ? bytes : value.toString().getBytes(UTF_8)));
    }

    /** Each bit of the result depends on each bit of both, and on their order. */
    private static long pair(long first, long second) {
        return scatter(scatter(first) + second);
    }

    private static long scatter(long bits) {
        long mixed = (bits ^ (bits >>> 32)) * 0x9e3779b97f4a7c15L + 1;
        mixed = (mixed ^ (mixed >>> 29)) * 0xbf58476d1ce4e5b9L;
        return mixed ^ (mixed >>> 32);
    }
}
