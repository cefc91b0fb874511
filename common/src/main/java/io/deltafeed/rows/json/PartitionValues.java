package io.deltafeed.rows.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.JsonBytes;
import io.deltafeed.core.Timestamps;
import io.deltafeed.rows.schema.ColumnType.Decimal;
import io.deltafeed.rows.schema.ColumnType.Scalar;
import io.deltafeed.rows.schema.Field;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Turns the text of a file's partition values into the JSON that the same value has in a data file. */
public final class PartitionValues {
    private PartitionValues() {}

    public static byte[] json(Field column, Map<String, @Nullable String> values, ValueForm form) {
        String text = values.get(column.physicalName());
        for (Map.Entry<String, @Nullable String> entry : values.entrySet()) {
            if (text == null && entry.getKey().equalsIgnoreCase(column.physicalName())) {
                text = entry.getValue();
            }
        }
        JsonBytes out = new JsonBytes();
        if (text == null || text.isEmpty()) {
            return out.nullValue().take();
        }
        try {
            if (column.type() instanceof Decimal decimal) {
                form.decimal(out, new BigDecimal(text).setScale(decimal.scale(), RoundingMode.HALF_UP));
            } else {
                write(out, column.type() instanceof Scalar scalar ? scalar : Scalar.VOID, text, form);
            }
            return out.take();
        } catch (IllegalArgumentException | ArithmeticException | DateTimeException e) {
            throw ErrorCode.LOG_CORRUPT.error(
                    "The log gives '%s' as a value of the partition column %s, whose type is %s."
                            .formatted(text, column.name(), column.type()),
                    e);
        }
    }

    private static void write(JsonBytes out, Scalar type, String text, ValueForm form) {
        switch (type) {
            case STRING -> out.string(text);
            case BINARY -> out.base64(text.getBytes(UTF_8));
            case BOOLEAN -> out.bool(bool(text));
            case BYTE, SHORT, INTEGER, LONG -> out.number(Long.parseLong(text));
            case FLOAT -> Floats.write(out, Float.parseFloat(inJavaSpelling(text)), form);
            case DOUBLE -> Floats.write(out, Double.parseDouble(inJavaSpelling(text)), form);
            case DATE -> form.date(out, Math.toIntExact(LocalDate.parse(text).toEpochDay()));
            case TIMESTAMP, TIMESTAMP_NTZ -> {
                // The log does not record the zone of a writer that gave none, so that is taken as UTC.
                Instant at = Timestamps.parse(text).orElseThrow(IllegalArgumentException::new);
                form.timestamp(out, at.getEpochSecond() * 1_000_000 + at.getNano() / 1000, type == Scalar.TIMESTAMP);
            }
            case VARIANT, VOID -> throw new IllegalArgumentException("no partition column has this type");
        }
    }

    private static boolean bool(String text) {
        return switch (text.toLowerCase(Locale.ROOT)) {
            case "true" -> true;
            case "false" -> false;
            default -> throw new IllegalArgumentException("not a boolean");
        };
    }

    /** Rust writes {@code inf}. */
    private static String inJavaSpelling(String number) {
        return number.replace("inf", "Infinity");
    }
}
