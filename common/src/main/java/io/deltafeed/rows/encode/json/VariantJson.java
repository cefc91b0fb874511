package io.deltafeed.rows.encode.json;

import static java.time.ZoneOffset.UTC;
import static java.time.temporal.ChronoUnit.MICROS;
import static java.time.temporal.ChronoUnit.NANOS;

import io.deltafeed.core.JsonBytes;
import io.deltafeed.parquet.MalformedFileException;
import io.deltafeed.runtime.Shortage;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.UUID;
import org.apache.parquet.variant.Variant;

/** A variant's JSON text, spelled as Spark's {@code to_json} spells it. */
final class VariantJson {
    private VariantJson() {}

    /** Writes a string that holds the text. */
    static void writeQuoted(JsonBytes out, Variant variant) {
        int start = out.size();
        try {
            write(out, variant);
        } catch (Shortage shortage) {
            throw shortage;
        } catch (RuntimeException | StackOverflowError e) {
            // parquet-java parses a variant only as it is read. The cause is left out, since it may quote the value.
            throw new MalformedFileException("it has a variant that is malformed, or nested too deeply");
        }
        byte[] text = out.cut(start);
        out.string(text, 0, text.length);
    }

    private static void write(JsonBytes out, Variant variant) {
        switch (variant.getType()) {
            case OBJECT -> object(out, variant);
            case ARRAY -> array(out, variant);
            case NULL -> out.nullValue();
            case BOOLEAN -> out.bool(variant.getBoolean());
            case BYTE, SHORT, INT, LONG -> out.number(variant.getLong());
            case FLOAT -> Floats.write(out, variant.getFloat(), ValueForm.PLAIN);
            case DOUBLE -> Floats.write(out, variant.getDouble(), ValueForm.PLAIN);
            case DECIMAL4, DECIMAL8, DECIMAL16 ->
                out.raw(variant.getDecimal().stripTrailingZeros().toPlainString());
            case STRING -> out.string(variant.getString());
            case BINARY -> out.base64(binary(variant));
            case UUID -> out.string(variant.getUUID().toString());
            case DATE -> out.string(LocalDate.ofEpochDay(variant.getInt()).toString());
            case TIME -> out.string(time(LocalTime.MIDNIGHT.plus(variant.getLong(), MICROS)));
            case TIMESTAMP_TZ -> out.string(timestamp(variant, MICROS) + "+00:00");
            case TIMESTAMP_NTZ -> out.string(timestamp(variant, MICROS));
            case TIMESTAMP_NANOS_TZ -> out.string(timestamp(variant, NANOS) + "+00:00");
            case TIMESTAMP_NANOS_NTZ -> out.string(timestamp(variant, NANOS));
        }
    }

    private static void object(JsonBytes out, Variant object) {
        out.raw('{');
        for (int i = 0, count = object.numObjectElements(); i < count; i++) {
            Variant.ObjectField field = object.getFieldAtIndex(i);
            write(out.raw(i == 0 ? "" : ",").string(field.key).raw(':'), field.value);
        }
        out.raw('}');
    }

    private static void array(JsonBytes out, Variant array) {
        out.raw('[');
        for (int i = 0, count = array.numArrayElements(); i < count; i++) {
            write(out.raw(i == 0 ? "" : ","), array.getElementAtIndex(i));
        }
        out.raw(']');
    }

    private static String timestamp(Variant sinceEpoch, ChronoUnit unit) {
        LocalDateTime at = LocalDateTime.ofInstant(Instant.EPOCH.plus(sinceEpoch.getLong(), unit), UTC);
        return at.toLocalDate() + " " + time(at.toLocalTime());
    }

    private static String time(LocalTime time) {
        return DateTimeFormatter.ISO_LOCAL_TIME.format(time);
    }

    /** parquet-java checks the length, which follows the type's byte, but gives all that comes after the value too. */
    private static byte[] binary(Variant variant) {
        ByteBuffer fromStart = variant.getBinary();
        ByteBuffer stored = variant.getValueBuffer().slice().order(ByteOrder.LITTLE_ENDIAN);
        byte[] bytes = new byte[stored.getInt(1)];
        fromStart.get(bytes);
        return bytes;
    }
}
