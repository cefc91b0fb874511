package io.deltafeed.connect;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.avro.io.BinaryDecoder;
import org.apache.kafka.connect.data.Date;
import org.apache.kafka.connect.data.Decimal;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.data.Timestamp;
import org.jspecify.annotations.Nullable;

/**
 * Makes the reader of each Connect type, for the values of a {@link PackedFormat}.
 *
 * @param nullsNotFinite whether NaN and the infinities become null
 */
record ValueReaders(boolean nullsNotFinite) {
    /** Reads a value that is not null in the table. */
    @FunctionalInterface
    private interface ValueReader {
        @Nullable
        Object read(BinaryDecoder in) throws IOException;
    }

    @FunctionalInterface
    interface StructReader {
        Struct read(BinaryDecoder in) throws IOException;
    }

    StructReader struct(Schema schema) {
        Field[] fields = schema.fields().toArray(Field[]::new);
        ValueReader[] readers =
                Stream.of(fields).map(field -> of(field.schema())).toArray(ValueReader[]::new);
        return in -> {
            Struct struct = new Struct(schema);
            for (int i = 0; i < fields.length; i++) {
                struct.put(fields[i], nullOr(readers[i], in));
            }
            return struct;
        };
    }

    private ValueReader of(Schema schema) {
        String name = requireNonNullElse(schema.name(), "");
        if (name.equals(Decimal.LOGICAL_NAME)) {
            int scale = Integer.parseInt(schema.parameters().get(Decimal.SCALE_FIELD));
            return in -> new BigDecimal(new BigInteger(bytes(in)), scale);
        } else if (name.equals(Date.LOGICAL_NAME)) {
            return in -> Date.toLogical(schema, in.readInt());
        } else if (name.equals(Timestamp.LOGICAL_NAME)) {
            return in -> Timestamp.toLogical(schema, in.readLong());
        }
        return switch (schema.type()) {
            case BOOLEAN -> BinaryDecoder::readBoolean;
            case INT8 -> in -> (byte) in.readInt();
            case INT16 -> in -> (short) in.readInt();
            case INT32 -> BinaryDecoder::readInt;
            case INT64 -> BinaryDecoder::readLong;
            case FLOAT32 -> in -> kept(in.readFloat());
            case FLOAT64 -> in -> kept(in.readDouble());
            case STRING -> in -> new String(bytes(in), UTF_8);
            case BYTES -> ValueReaders::bytes;
            case ARRAY -> array(of(schema.valueSchema()));
            case MAP -> map(of(schema.keySchema()), of(schema.valueSchema()));
            case STRUCT -> struct(schema)::read;
        };
    }

    private static ValueReader array(ValueReader element) {
        return in -> {
            List<@Nullable Object> elements = new ArrayList<>();
            for (long left = in.readArrayStart(); left > 0; left = left > 1 ? left - 1 : in.arrayNext()) {
                elements.add(nullOr(element, in));
            }
            return elements;
        };
    }

    private static ValueReader map(ValueReader key, ValueReader value) {
        return in -> {
            Map<@Nullable Object, @Nullable Object> entries = new LinkedHashMap<>();
            for (long left = in.readArrayStart(); left > 0; left = left > 1 ? left - 1 : in.arrayNext()) {
                entries.put(nullOr(key, in), nullOr(value, in));
            }
            return entries;
        };
    }

    private @Nullable Number kept(Number value) {
        return nullsNotFinite && !Double.isFinite(value.doubleValue()) ? null : value;
    }

    private static @Nullable Object nullOr(ValueReader reader, BinaryDecoder in) throws IOException {
        return in.readIndex() == 0 ? null : reader.read(in);
    }

    private static byte[] bytes(BinaryDecoder in) throws IOException {
        byte[] bytes = new byte[in.readInt()];
        in.readFixed(bytes);
        return bytes;
    }
}
