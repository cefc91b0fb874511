package io.deltafeed.connect;

import io.deltafeed.connect.Conversion.NotFinite;
import static java.util.Objects.requireNonNullElse;

import io.deltafeed.core.ErrorCode;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.kafka.connect.data.Date;
import org.apache.kafka.connect.data.Decimal;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.data.Timestamp;
import org.jspecify.annotations.Nullable;

/** Makes the reader of each Connect type, for the values of a {@link PackedFormat}. */
record ValueReaders(NotFinite notFinite) {
    /** Reads a value that is not null in the table. */
    @FunctionalInterface
    private interface ValueReader {
        @Nullable
        Object read(Input in) throws IOException;
    }

    @FunctionalInterface
    interface StructReader {
        Struct read(Input in) throws IOException;
    }

    /** One event's bytes. It counts the values that are read, since each becomes an object. */
    static final class Input {
        private BinaryDecoder bytes = DecoderFactory.get().binaryDecoder(new byte[0], null);
        private int values;

        void reset(byte[] event) {
            bytes = DecoderFactory.get().binaryDecoder(event, bytes);
            values = 0;
        }

        int values() {
            return values;
        }

        private @Nullable Object nullOr(ValueReader reader) throws IOException {
            values++;
            return bytes.readIndex() == 0 ? null : reader.read(this);
        }

        private byte[] binary() throws IOException {
            return bytes.readBytes(null).array();
        }
    }

    StructReader ofRow(Schema schema) {
        return struct(schema, null);
    }

    /** @param column the one that the struct is in, or null for a whole row */
    private StructReader struct(Schema schema, @Nullable String column) {
        Field[] fields = schema.fields().toArray(Field[]::new);
        ValueReader[] readers = Stream.of(fields)
                .map(field -> of(field.schema(), requireNonNullElse(column, field.name())))
                .toArray(ValueReader[]::new);
        return in -> {
            Struct struct = new Struct(schema);
            for (int i = 0; i < fields.length; i++) {
                struct.put(fields[i], in.nullOr(readers[i]));
            }
            return struct;
        };
    }

    private ValueReader of(Schema schema, String column) {
        String name = requireNonNullElse(schema.name(), "");
        if (name.equals(Decimal.LOGICAL_NAME)) {
            int scale = Integer.parseInt(schema.parameters().get(Decimal.SCALE_FIELD));
            return in -> new BigDecimal(new BigInteger(in.binary()), scale);
        } else if (name.equals(Date.LOGICAL_NAME)) {
            return in -> Date.toLogical(schema, in.bytes.readInt());
        } else if (name.equals(Timestamp.LOGICAL_NAME)) {
            return in -> Timestamp.toLogical(schema, in.bytes.readLong());
        }
        return switch (schema.type()) {
            case BOOLEAN -> in -> in.bytes.readBoolean();
            case INT8 -> in -> (byte) in.bytes.readInt();
            case INT16 -> in -> (short) in.bytes.readInt();
            case INT32 -> in -> in.bytes.readInt();
            case INT64 -> in -> in.bytes.readLong();
            case FLOAT32 -> in -> checked(in.bytes.readFloat(), column);
            case FLOAT64 -> in -> checked(in.bytes.readDouble(), column);
            case STRING -> in -> in.bytes.readString();
            case BYTES -> Input::binary;
            case ARRAY -> array(of(schema.valueSchema(), column));
            case MAP -> map(of(schema.keySchema(), column), of(schema.valueSchema(), column));
            case STRUCT -> struct(schema, column)::read;
        };
    }

    private static ValueReader array(ValueReader element) {
        return in -> {
            List<@Nullable Object> elements = new ArrayList<>();
            for (long left = in.bytes.readArrayStart(); left > 0; left = left > 1 ? left - 1 : in.bytes.arrayNext()) {
                elements.add(in.nullOr(element));
            }
            return elements;
        };
    }

    private static ValueReader map(ValueReader key, ValueReader value) {
        return in -> {
            Map<@Nullable Object, @Nullable Object> entries = new LinkedHashMap<>();
            for (long left = in.bytes.readArrayStart(); left > 0; left = left > 1 ? left - 1 : in.bytes.arrayNext()) {
                entries.put(in.nullOr(key), in.nullOr(value));
            }
            return entries;
        };
    }

    private @Nullable Number checked(Number value, String column) {
        if (Double.isFinite(value.doubleValue()) || notFinite == NotFinite.SEND) {
            return value;
        } else if (notFinite == NotFinite.NULL) {
            return null;
        }
        throw ErrorCode.FORMAT_CANNOT_CARRY.error("The column '" + column
                + "' holds NaN or an infinity, which a sink with JsonConverter would read as 0.");
    }
}
