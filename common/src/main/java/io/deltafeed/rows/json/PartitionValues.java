package io.deltafeed.rows.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.deltafeed.core.JsonBytes;
import io.deltafeed.core.Timestamps;
import io.deltafeed.schema.ColumnType;
import io.deltafeed.schema.ColumnType.Decimal;
import io.deltafeed.schema.ColumnType.Scalar;
import io.deltafeed.schema.PartitionText;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Instant;
import java.time.LocalDate;
import org.jspecify.annotations.Nullable;

/** Turns the text of a partition value into the JSON that the same value has in a data file. */
public final class PartitionValues {
    private PartitionValues() {}

    /** Takes the text as {@link PartitionText} spells it. */
    public static byte[] json(ColumnType type, @Nullable String text, ValueForm form) {
        JsonBytes out = new JsonBytes();
        if (text == null) {
            out.nullValue();
        } else if (type instanceof Decimal decimal) {
            form.decimal(out, new BigDecimal(text).setScale(decimal.scale(), RoundingMode.UNNECESSARY));
        } else {
            write(out, (Scalar) type, text, form);
        }
        return out.take();
    }

    private static void write(JsonBytes out, Scalar type, String text, ValueForm form) {
        switch (type) {
            case STRING -> out.string(text);
            case BINARY -> out.base64(text.getBytes(UTF_8));
            case BOOLEAN, BYTE, SHORT, INTEGER, LONG -> out.raw(text);
            case FLOAT -> Floats.write(out, Float.parseFloat(text), form);
            case DOUBLE -> Floats.write(out, Double.parseDouble(text), form);
            case DATE -> form.date(out, (int) LocalDate.parse(text).toEpochDay());
            case TIMESTAMP, TIMESTAMP_NTZ -> {
                // The log does not record the zone of a writer that gave none, so that is taken as UTC.
                Instant at = Timestamps.parse(text).orElseThrow();
                form.timestamp(out, at.getEpochSecond() * 1_000_000 + at.getNano() / 1000, type == Scalar.TIMESTAMP);
            }
            case VARIANT, VOID -> throw new IllegalArgumentException("no partition column has this type");
        }
    }
}
