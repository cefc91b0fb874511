package io.deltafeed.schema;

import io.deltafeed.schema.ColumnType.Decimal;
import io.deltafeed.schema.ColumnType.Scalar;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Respells a partition value as the Delta protocol does. Writers spell these values in many ways, and get away with it
 * because Spark reads them with its casts from a string. So this reads what those casts read, and refuses the rest.
 * Text that follows the protocol comes back unchanged.
 */
public final class PartitionText {
    /** Hive's name for the folder of a null. */
    private static final String HIVE_NULL = "__HIVE_DEFAULT_PARTITION__";

    private static final long MAX_EPOCH_SECOND = Long.MAX_VALUE / 1_000_000 - 1;
    private static final Pattern WHOLE_NUMBER = Pattern.compile("(?=.)([+-]?)(?=.)(\\d*)(?:\\.\\d*)?");
    private static final Pattern PLAIN_NUMBER = Pattern.compile("-?\\d+(?:\\.\\d+)?(?:[eE][+-]?\\d+)?");
    private static final String DAY = "(?<year>[+-]?\\d{4,7})(?:-(?<month>\\d\\d?)(?:-(?<day>\\d\\d?)%s)?)?";
    private static final Pattern DATE = Pattern.compile(DAY.formatted("(?:[ T].*)?"));
    private static final String SECOND = "(?::(?<second>\\d\\d?+)(?:\\.(?<fraction>\\d*+))?)?";
    private static final Pattern TIMESTAMP = Pattern.compile(
            DAY.formatted("(?:[ Tt](?<hour>\\d\\d?+)(?::(?<minute>\\d\\d?+)" + SECOND + "(?<zone>[ A-Za-z+-].*)?)?)?"));
    private static final Pattern PROTOCOL_TIMESTAMP = Pattern.compile("\\d{4}-\\d\\d-\\d\\d"
            + "(?: \\d\\d:\\d\\d:\\d\\d(?:\\.\\d{1,6})?|T\\d\\d:\\d\\d:\\d\\d(?:\\.\\d{1,6})?Z)");

    private PartitionText() {}

    /**
     * Gives null for a null value.
     *
     * @throws IllegalArgumentException if it is no value of the type. The exception does not quote it.
     */
    public static @Nullable String respell(ColumnType type, @Nullable String text) {
        if (text == null || text.isEmpty()) {
            return null;
        } else if (type == Scalar.STRING || type == Scalar.BINARY) {
            return text;
        } else if (text.equals(HIVE_NULL)) {
            return null;
        }
        try {
            String trimmed = text.trim();
            return type instanceof Decimal decimal
                    ? decimal(trimmed, decimal)
                    : scalar(trimmed, type instanceof Scalar scalar ? scalar : Scalar.VOID);
        } catch (IllegalArgumentException | ArithmeticException | DateTimeException quotesTheValue) {
            throw unreadable();
        }
    }

    private static String scalar(String text, Scalar type) {
        return switch (type) {
            case BOOLEAN -> bool(text);
            case BYTE -> integer(text, Byte.MAX_VALUE);
            case SHORT -> integer(text, Short.MAX_VALUE);
            case INTEGER -> integer(text, Integer.MAX_VALUE);
            case LONG -> integer(text, Long.MAX_VALUE);
            case FLOAT, DOUBLE -> floating(text);
            case DATE -> date(match(DATE, text)).toString();
            case TIMESTAMP -> timestamp(text, true);
            case TIMESTAMP_NTZ -> timestamp(text, false);
            case STRING, BINARY, VARIANT, VOID -> throw unreadable();
        };
    }

    private static String bool(String text) {
        return switch (text.toLowerCase(Locale.ROOT)) {
            case "true", "t", "yes", "y", "1" -> "true";
            case "false", "f", "no", "n", "0" -> "false";
            default -> throw unreadable();
        };
    }

    /** A fraction is cut off. */
    private static String integer(String text, long max) {
        Matcher number = match(WHOLE_NUMBER, text);
        long value = Long.parseLong(number.group(1) + "0" + number.group(2));
        if (value > max || value < -max - 1) {
            throw unreadable();
        }
        return Long.toString(value);
    }

    private static String floating(String text) {
        return switch (text.toLowerCase(Locale.ROOT)) {
            case "nan" -> "NaN";
            case "inf", "+inf", "infinity", "+infinity" -> "Infinity";
            case "-inf", "-infinity" -> "-Infinity";
            default -> PLAIN_NUMBER.matcher(text).matches() ? text : Double.toString(Double.parseDouble(text));
        };
    }

    private static String decimal(String text, Decimal type) {
        BigDecimal value = new BigDecimal(text);
        // Both ends are checked before rounding, which would first write out every digit of a huge exponent.
        long wholeDigits = value.signum() == 0 ? Long.MIN_VALUE : (long) value.precision() - value.scale();
        if (wholeDigits > type.precision()) {
            throw unreadable();
        }
        BigDecimal rounded =
                (wholeDigits < -type.scale() ? BigDecimal.ZERO : value).setScale(type.scale(), RoundingMode.HALF_UP);
        if (rounded.precision() > type.precision()) {
            throw unreadable();
        }
        return value.compareTo(rounded) == 0 && value.scale() >= 0 && value.scale() <= type.scale()
                ? value.toPlainString()
                : rounded.toPlainString();
    }

    /** A time without a zone stays without one, since each reader has its own. */
    private static String timestamp(String text, boolean isInstant) {
        Matcher parts = match(TIMESTAMP, text);
        String fraction = parts.group("fraction") == null ? "" : parts.group("fraction");
        LocalDateTime time = date(parts)
                .atTime(
                        number(parts, "hour", 0),
                        number(parts, "minute", 0),
                        number(parts, "second", 0),
                        Integer.parseInt((fraction + "000000").substring(0, 6)) * 1000);
        ZoneId zone =
                parts.group("zone") == null ? null : zone(parts.group("zone").trim());
        if (Math.abs(time.toEpochSecond(ZoneOffset.UTC)) > MAX_EPOCH_SECOND - 86_400) {
            throw unreadable();
        } else if (PROTOCOL_TIMESTAMP.matcher(text).matches() && (isInstant || zone == null)) {
            return text;
        }
        return isInstant && zone != null
                ? time.atZone(zone).toInstant().toString()
                : DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(time).replace('T', ' ');
    }

    private static ZoneId zone(String name) {
        // Spark takes an hour or a minute of one digit, and Java does not.
        String padded = name.replaceFirst("([+-])(\\d):", "$10$2:").replaceFirst("([+-]\\d\\d):(\\d)$", "$1:0$2");
        return name.equals("z") ? ZoneOffset.UTC : ZoneId.of(padded, ZoneId.SHORT_IDS);
    }

    private static LocalDate date(Matcher parts) {
        LocalDate date = LocalDate.of(number(parts, "year", 0), number(parts, "month", 1), number(parts, "day", 1));
        if (Math.abs(date.toEpochDay()) > Integer.MAX_VALUE) {
            throw unreadable();
        }
        return date;
    }

    private static int number(Matcher parts, String name, int ifAbsent) {
        return parts.group(name) == null ? ifAbsent : Integer.parseInt(parts.group(name));
    }

    private static Matcher match(Pattern form, String text) {
        Matcher parts = form.matcher(text);
        if (!parts.matches()) {
            throw unreadable();
        }
        return parts;
    }

    private static IllegalArgumentException unreadable() {
        return new IllegalArgumentException("it is no value of its column's type");
    }
}
