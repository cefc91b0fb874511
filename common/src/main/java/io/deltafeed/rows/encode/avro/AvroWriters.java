package io.deltafeed.rows.encode.avro;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.deltafeed.core.JsonBytes;
import io.deltafeed.core.Words;
import io.deltafeed.parquet.MalformedFileException;
import io.deltafeed.rows.EventForm;
import io.deltafeed.rows.encode.json.JsonText;
import io.deltafeed.schema.ColumnType;
import io.deltafeed.schema.ColumnType.ArrayOf;
import io.deltafeed.schema.ColumnType.Decimal;
import io.deltafeed.schema.ColumnType.MapOf;
import io.deltafeed.schema.ColumnType.Scalar;
import io.deltafeed.schema.ColumnType.Struct;
import io.deltafeed.vector.Indexes;
import io.deltafeed.vector.Vector;
import java.util.Arrays;
import org.apache.avro.io.BinaryData;

/** Makes the writer of each Delta type, for the schemas of {@link AvroSchemas}. Values go straight into the batch. */
record AvroWriters(EventForm form) {
    /** The two branches of a union with null, as they are encoded. */
    static final char NULL = 0;

    static final char PRESENT = 2;

    private static final char END_OF_ITEMS = 0;
    private static final int MAX_NUMBER_BYTES = 10;

    /** Writes a value that is not null. */
    @FunctionalInterface
    interface ValueWriter {
        void write(Vector vector, int index, JsonBytes out);
    }

    /** @param positions where each of the struct's fields is in the vector */
    ValueWriter record(Struct struct, int[] positions) {
        ValueWriter[] fields =
                struct.fields().stream().map(field -> of(field.type())).toArray(ValueWriter[]::new);
        return (vector, index, out) -> {
            Vector.Structs structs = (Vector.Structs) vector;
            for (int i = 0; i < fields.length; i++) {
                writeOrNull(fields[i], structs.field(positions[i]), index, out);
            }
        };
    }

    ValueWriter record(Struct struct) {
        return record(struct, Indexes.upTo(struct.fields().size()));
    }

    static void number(long value, JsonBytes out) {
        out.advance(BinaryData.encodeLong(value, out.room(MAX_NUMBER_BYTES), out.size()));
    }

    static void string(String text, JsonBytes out) {
        bytes(text.getBytes(UTF_8), out);
    }

    ValueWriter of(ColumnType type) {
        if (type.isNested() && form.nested() == EventForm.Nested.JSON) {
            return asText(type);
        } else if (type instanceof Struct struct) {
            return record(struct);
        } else if (type instanceof ArrayOf array) {
            return array(of(array.element()));
        } else if (type instanceof MapOf map) {
            return entries(of(map.key()), of(map.value()), map.key() == Scalar.STRING);
        } else if (type instanceof Decimal) {
            return (vector, i, out) -> decimal((Vector.Decimals) vector, i, out);
        }
        return switch (type instanceof Scalar scalar ? scalar : Scalar.VOID) {
            case BOOLEAN -> (vector, i, out) -> out.raw((char) (((Vector.Longs) vector).get(i) != 0 ? 1 : 0));
            case BYTE, SHORT, INTEGER, LONG, DATE -> (vector, i, out) -> number(((Vector.Longs) vector).get(i), out);
            case FLOAT ->
                (vector, i, out) -> out.advance(BinaryData.encodeFloat(
                        (float) ((Vector.Doubles) vector).get(i), out.room(Float.BYTES), out.size()));
            case DOUBLE ->
                (vector, i, out) -> out.advance(
                        BinaryData.encodeDouble(((Vector.Doubles) vector).get(i), out.room(Double.BYTES), out.size()));
            case STRING -> (vector, i, out) -> string((Vector.Bytes) vector, i, out);
            case BINARY -> (vector, i, out) -> slice((Vector.Bytes) vector, i, out);
            case TIMESTAMP, TIMESTAMP_NTZ ->
                switch (form.timestamps()) {
                    case MILLIS -> (vector, i, out) -> number(Math.floorDiv(((Vector.Longs) vector).get(i), 1000), out);
                    case MICROS -> of(Scalar.LONG);
                    case TEXT -> asText(type);
                };
            case VARIANT, VOID -> asText(type);
        };
    }

    private static ValueWriter asText(ColumnType type) {
        JsonText json = new JsonText(type);
        return (vector, index, out) -> {
            int start = out.size();
            json.write(vector, index, out);
            bytes(out.cut(start), out);
        };
    }

    private static ValueWriter array(ValueWriter element) {
        return (vector, index, out) -> {
            Vector.Lists lists = (Vector.Lists) vector;
            startItems(lists.count(index), out);
            for (int i = 0; i < lists.count(index); i++) {
                writeOrNull(element, lists.items(), lists.start(index) + i, out);
            }
            out.raw(END_OF_ITEMS);
        };
    }

    /** Entries are sorted by their bytes, so that equal maps are equal bytes whatever order they were stored in. */
    private ValueWriter entries(ValueWriter key, ValueWriter value, boolean hasTextKeys) {
        boolean asMap = hasTextKeys && form.format() == EventForm.Format.AVRO;
        return (vector, index, out) -> {
            Vector.Lists maps = (Vector.Lists) vector;
            Vector.Structs stored = (Vector.Structs) maps.items();
            byte[][] entries = new byte[maps.count(index)][];
            startItems(entries.length, out);
            for (int i = 0, start = out.size(); i < entries.length; i++) {
                int item = maps.start(index) + i;
                if (hasTextKeys && stored.field(0).isNull(item)) {
                    throw new MalformedFileException("a map has a null key");
                } else if (asMap) {
                    key.write(stored.field(0), item, out);
                } else {
                    writeOrNull(key, stored.field(0), item, out);
                }
                writeOrNull(value, stored.field(1), item, out);
                entries[i] = out.cut(start);
            }
            Arrays.sort(entries, Arrays::compareUnsigned);
            Arrays.stream(entries).forEach(out::raw);
            out.raw(END_OF_ITEMS);
        };
    }

    private static void startItems(int count, JsonBytes out) {
        if (count > 0) {
            number(count, out);
        }
    }

    /** The fewest bytes that hold it with its sign, the highest first. */
    private static void decimal(Vector.Decimals decimals, int index, JsonBytes out) {
        if (!decimals.fitsLong(index)) {
            bytes(decimals.unscaled(index).toByteArray(), out);
            return;
        }
        long value = decimals.unscaledLong(index);
        int length = Long.BYTES - (Long.numberOfLeadingZeros(value < 0 ? ~value : value) - 1) / Byte.SIZE;
        number(length, out);
        out.word(Long.reverseBytes(value << (Long.SIZE - Byte.SIZE * length)), length);
    }

    /** Malformed UTF-8, which Spark lets into a string and which fails most readers, becomes U+FFFD. */
    private static void string(Vector.Bytes strings, int index, JsonBytes out) {
        if (Words.isAscii(strings.array(index), strings.start(index), strings.length(index))) {
            slice(strings, index, out);
        } else {
            string(new String(strings.array(index), strings.start(index), strings.length(index), UTF_8), out);
        }
    }

    private static void slice(Vector.Bytes values, int index, JsonBytes out) {
        number(values.length(index), out);
        out.raw(values.array(index), values.start(index), values.length(index));
    }

    private static void bytes(byte[] value, JsonBytes out) {
        number(value.length, out);
        out.raw(value);
    }

    private static void writeOrNull(ValueWriter writer, Vector vector, int index, JsonBytes out) {
        if (vector.isNull(index)) {
            out.raw(NULL);
        } else {
            writer.write(vector, index, out.raw(PRESENT));
        }
    }
}
