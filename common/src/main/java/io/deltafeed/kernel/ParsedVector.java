package io.deltafeed.kernel;

import static java.util.Objects.requireNonNull;

import io.delta.kernel.data.ArrayValue;
import io.delta.kernel.data.ColumnVector;
import io.delta.kernel.data.MapValue;
import io.delta.kernel.types.DataType;
import io.delta.kernel.types.StringType;
import io.delta.kernel.types.StructType;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** A column's view of values that {@link JsonLines} parsed row by row, in which a struct is an array of its fields. */
final class ParsedVector implements ColumnVector {
    private final DataType type;
    private final int size;
    private final IntFunction<@Nullable Object> values;
    private final @Nullable ParsedVector[] children;

    ParsedVector(DataType type, int size, IntFunction<@Nullable Object> values) {
        this.type = type;
        this.size = size;
        this.values = values;
        this.children = new ParsedVector[type instanceof StructType struct ? struct.length() : 0];
    }

    @Override
    public ColumnVector getChild(int field) {
        ParsedVector child = children[field];
        if (child == null) {
            DataType fieldType = ((StructType) type).at(field).getDataType();
            child = new ParsedVector(
                    fieldType, size, row -> values.apply(row) instanceof Object[] fields ? fields[field] : null);
            children[field] = child;
        }
        return child;
    }

    @Override
    public DataType getDataType() {
        return type;
    }

    @Override
    public int getSize() {
        return size;
    }

    @Override
    public boolean isNullAt(int row) {
        return values.apply(row) == null;
    }

    @Override
    public boolean getBoolean(int row) {
        return (Boolean) at(row);
    }

    @Override
    public int getInt(int row) {
        return (Integer) at(row);
    }

    @Override
    public long getLong(int row) {
        return (Long) at(row);
    }

    @Override
    public @Nullable String getString(int row) {
        return (String) values.apply(row);
    }

    @Override
    public MapValue getMap(int row) {
        Map<?, ?> map = (Map<?, ?>) at(row);
        return new TextMap(texts(map.keySet()), texts(map.values()));
    }

    @Override
    public ArrayValue getArray(int row) {
        return new Texts(texts((List<?>) at(row)));
    }

    @Override
    public void close() {}

    private Object at(int row) {
        return requireNonNull(values.apply(row));
    }

    private static ColumnVector texts(Collection<?> texts) {
        return new ParsedVector(StringType.STRING, texts.size(), new ArrayList<>(texts)::get);
    }

    private record Texts(ColumnVector getElements) implements ArrayValue {
        @Override
        public int getSize() {
            return getElements.getSize();
        }
    }

    private record TextMap(ColumnVector getKeys, ColumnVector getValues) implements MapValue {
        @Override
        public int getSize() {
            return getKeys.getSize();
        }
    }
}
