package io.deltafeed.server.hints;

import io.deltafeed.schema.ColumnType.Scalar;
import io.deltafeed.schema.DeclaredColumn;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import org.jspecify.annotations.Nullable;

/** Types whose values compare with each other, and how far the log's text for each can be trusted. Null is unknown. */
enum TypeFamily {
    INTEGER,
    FLOAT,
    DOUBLE,
    BOOLEAN,
    STRING,
    DATE,
    TIMESTAMP,
    /** Only tested for null. */
    UNORDERED;

    private static final Duration WIDEST_OFFSET = Duration.ofSeconds(ZoneOffset.MAX.getTotalSeconds());

    static TypeFamily of(DeclaredColumn column) {
        if (!column.plainScalar() || !(column.field().type() instanceof Scalar type)) {
            return UNORDERED;
        }
        return switch (type) {
            case BYTE, SHORT, INTEGER, LONG -> INTEGER;
            case FLOAT -> FLOAT;
            case DOUBLE -> DOUBLE;
            case BOOLEAN -> BOOLEAN;
            case STRING -> STRING;
            case DATE -> DATE;
            case TIMESTAMP -> TIMESTAMP;
            case BINARY, TIMESTAMP_NTZ, VARIANT, VOID -> UNORDERED;
        };
    }

    static TypeFamily ofValueType(String type) {
        return switch (type) {
            case "int", "long" -> INTEGER;
            case "float" -> FLOAT;
            case "double" -> DOUBLE;
            case "bool" -> BOOLEAN;
            case "string" -> STRING;
            case "date" -> DATE;
            case "timestamp" -> TIMESTAMP;
            default -> UNORDERED;
        };
    }

    @Nullable
    Key parse(String text) {
        try {
            return switch (this) {
                case INTEGER -> Key.of(Long.parseLong(text));
                case FLOAT -> number(Float.parseFloat(text));
                case DOUBLE -> number(Double.parseDouble(text));
                case BOOLEAN ->
                    text.equalsIgnoreCase("true") ? Key.of(1) : text.equalsIgnoreCase("false") ? Key.of(0) : null;
                case STRING -> Key.of(text);
                case DATE -> Key.of(LocalDate.parse(text).toEpochDay());
                case TIMESTAMP -> Key.of(OffsetDateTime.parse(text).toInstant());
                case UNORDERED -> null;
            };
        } catch (NumberFormatException | DateTimeException malformed) {
            return null;
        }
    }

    /** Clients disagree on where NaN sorts. */
    private static @Nullable Key number(double value) {
        return Double.isNaN(value) ? null : Key.of(value);
    }

    @Nullable
    Range ofPartition(String text) {
        if (this == TIMESTAMP && text.contains(" ")) {
            return inAnyZone(text);
        }
        Key value = parse(text);
        return value == null ? null : Range.only(value);
    }

    @Nullable
    Range ofStats(String min, String max) {
        return switch (this) {
            // Some writers leave NaN out of the bounds.
            case FLOAT, DOUBLE, UNORDERED -> null;
            case STRING -> new Range(Key.of(reliablePrefix(min)), Key.afterAllStartingWith(reliablePrefix(max)));
            case TIMESTAMP -> truncatedToMillis(min, max);
            case INTEGER, BOOLEAN, DATE -> {
                Key low = parse(min);
                Key high = parse(max);
                yield low == null || high == null ? null : new Range(low, high);
            }
        };
    }

    /**
     * Writers cut long strings short, and some then append a high character to the maximum. Past U+D7FF they also
     * differ on the order.
     */
    private static String reliablePrefix(String bound) {
        int end = 0;
        while (end < bound.length() && bound.charAt(end) != 0x7F && bound.charAt(end) < Character.MIN_SURROGATE) {
            end++;
        }
        return bound.substring(0, end);
    }

    /** Such a partition value has no zone, and each client reads it in its own. */
    private static @Nullable Range inAnyZone(String text) {
        try {
            Instant utc = LocalDateTime.parse(text.replace(' ', 'T')).toInstant(ZoneOffset.UTC);
            return new Range(Key.of(utc.minus(WIDEST_OFFSET)), Key.of(utc.plus(WIDEST_OFFSET)));
        } catch (DateTimeException malformed) {
            return null;
        }
    }

    private static @Nullable Range truncatedToMillis(String min, String max) {
        try {
            return new Range(
                    Key.of(OffsetDateTime.parse(min).toInstant().minusMillis(1)),
                    Key.of(OffsetDateTime.parse(max).toInstant().plusMillis(1)));
        } catch (DateTimeException malformed) {
            return null;
        }
    }
}
