package io.deltafeed.rows.encode.json;

import io.deltafeed.core.JsonBytes;
import io.deltafeed.parquet.MalformedFileException;
import io.deltafeed.schema.ColumnType;
import io.deltafeed.schema.ColumnType.ArrayOf;
import io.deltafeed.schema.ColumnType.Decimal;
import io.deltafeed.schema.ColumnType.MapOf;
import io.deltafeed.schema.ColumnType.Scalar;
import io.deltafeed.schema.ColumnType.Struct;
import io.deltafeed.schema.Field;
import io.deltafeed.vector.Indexes;
import io.deltafeed.vector.Vector;
import io.deltafeed.vector.Vector.Bytes;
import io.deltafeed.vector.Vector.Decimals;
import io.deltafeed.vector.Vector.Doubles;
import io.deltafeed.vector.Vector.Lists;
import io.deltafeed.vector.Vector.Longs;
import io.deltafeed.vector.Vector.Structs;
import io.deltafeed.vector.Vector.Variants;
import java.util.Arrays;
import java.util.function.Function;

/** Makes the writer of each Delta type. */
record ValueWriters(ValueForm form) {
    /** Writes a value that is not null. */
    @FunctionalInterface
    interface ValueWriter {
        void write(Vector vector, int index, JsonBytes out);
    }

    ValueWriter of(ColumnType type) {
        if (type instanceof Struct struct) {
            return object(struct, Indexes.upTo(struct.fields().size()), this::of);
        } else if (type instanceof ArrayOf array) {
            return array(of(array.element()));
        } else if (type instanceof MapOf map) {
            return entries(of(map.key()), of(map.value()), map.key() == Scalar.STRING);
        } else if (type instanceof Decimal decimal) {
            return (vector, i, out) -> form.decimal(out, (Decimals) vector, i, decimal.scale());
        }
        // A column of an unknown type stops the table before any value of it is written.
        return switch (type instanceof Scalar scalar ? scalar : Scalar.VOID) {
            case BOOLEAN -> (vector, i, out) -> out.bool(((Longs) vector).get(i) != 0);
            case BYTE, SHORT, INTEGER, LONG -> (vector, i, out) -> out.number(((Longs) vector).get(i));
            case FLOAT -> (vector, i, out) -> Floats.write(out, (float) ((Doubles) vector).get(i), form);
            case DOUBLE -> (vector, i, out) -> Floats.write(out, ((Doubles) vector).get(i), form);
            case STRING -> (vector, i, out) -> string((Bytes) vector, i, out);
            case BINARY -> (vector, i, out) -> out.base64(((Bytes) vector).copy(i));
            case DATE -> (vector, i, out) -> form.date(out, (int) ((Longs) vector).get(i));
            case TIMESTAMP -> (vector, i, out) -> form.timestamp(out, ((Longs) vector).get(i), true);
            case TIMESTAMP_NTZ -> (vector, i, out) -> form.timestamp(out, ((Longs) vector).get(i), false);
            case VARIANT -> (vector, i, out) -> VariantJson.writeQuoted(out, ((Variants) vector).get(i));
            case VOID -> (vector, i, out) -> out.nullValue();
        };
    }

    /** Writes a nested value as a string that holds its plain JSON, and any other as it is. */
    ValueWriter nestedAsText(ColumnType type) {
        if (!type.isNested()) {
            return of(type);
        }
        JsonText json = new JsonText(type);
        return (vector, index, out) -> {
            int start = out.size();
            json.write(vector, index, out);
            byte[] text = out.cut(start);
            out.string(text, 0, text.length);
        };
    }

    /** @param positions where each of the struct's fields is in the vector */
    ValueWriter object(Struct struct, int[] positions, Function<ColumnType, ValueWriter> writerOf) {
        Literal[] names = new Literal[positions.length];
        ValueWriter[] fields = new ValueWriter[positions.length];
        for (int i = 0; i < positions.length; i++) {
            Field field = struct.fields().get(i);
            names[i] = new Literal(new JsonBytes()
                    .raw(i == 0 ? "" : ",")
                    .string(field.name())
                    .raw(':')
                    .take());
            fields[i] = writerOf.apply(field.type());
        }
        return (vector, index, out) -> {
            Structs structs = (Structs) vector;
            out.raw('{');
            for (int i = 0; i < fields.length; i++) {
                writeOrNull(fields[i], structs.field(positions[i]), index, names[i].write(out));
            }
            out.raw('}');
        };
    }

    private static ValueWriter array(ValueWriter element) {
        return (vector, index, out) -> {
            Lists lists = (Lists) vector;
            out.raw('[');
            for (int i = 0; i < lists.count(index); i++) {
                writeOrNull(element, lists.items(), lists.start(index) + i, i == 0 ? out : out.raw(','));
            }
            out.raw(']');
        };
    }

    /** Entries are sorted by their text, so that equal maps are equal bytes whatever order they were stored in. */
    private static ValueWriter entries(ValueWriter key, ValueWriter value, boolean asObject) {
        return (vector, index, out) -> {
            Lists maps = (Lists) vector;
            Structs stored = (Structs) maps.items();
            int start = out.size();
            int[] ends = new int[maps.count(index)];
            for (int i = 0; i < ends.length; i++) {
                if (asObject && stored.field(0).isNull(maps.start(index) + i)) {
                    throw new MalformedFileException("a map has a null key");
                }
                writeOrNull(key, stored.field(0), maps.start(index) + i, out.raw(asObject ? "" : "["));
                writeOrNull(value, stored.field(1), maps.start(index) + i, out.raw(asObject ? ':' : ','));
                ends[i] = out.raw(asObject ? "" : "]").size();
            }
            byte[][] entries = new byte[ends.length][];
            for (int i = ends.length - 1; i >= 0; i--) {
                entries[i] = out.cut(i == 0 ? start : ends[i - 1]);
            }
            Arrays.sort(entries, Arrays::compareUnsigned);
            out.raw(asObject ? '{' : '[');
            for (int i = 0; i < entries.length; i++) {
                out.raw(i == 0 ? "" : ",").raw(entries[i]);
            }
            out.raw(asObject ? '}' : ']');
        };
    }

    private static void string(Bytes strings, int index, JsonBytes out) {
        out.string(strings.array(index), strings.start(index), strings.length(index));
    }

    private static void writeOrNull(ValueWriter writer, Vector vector, int index, JsonBytes out) {
        if (vector.isNull(index)) {
            out.nullValue();
        } else {
            writer.write(vector, index, out);
        }
    }
}
