package io.deltafeed.kernel;

import io.delta.kernel.data.ArrayValue;
import io.delta.kernel.data.ColumnVector;
import io.delta.kernel.data.MapValue;
import io.delta.kernel.types.ArrayType;
import io.delta.kernel.types.BooleanType;
import io.delta.kernel.types.DataType;
import io.delta.kernel.types.IntegerType;
import io.delta.kernel.types.LongType;
import io.delta.kernel.types.MapType;
import io.delta.kernel.types.StringType;
import io.delta.kernel.types.StructType;
import io.deltafeed.runtime.HeapPlan;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Takes values of {@link LogSchema} out of Kernel's columns, in the form that {@link JsonLines} gives them. */
final class VectorValues {
    private VectorValues() {}

    static @Nullable Object at(ColumnVector values, int row) {
        DataType type = values.getDataType();
        if (values.isNullAt(row)) {
            return null;
        } else if (type instanceof StringType) {
            return text(values.getString(row));
        } else if (type instanceof LongType) {
            return values.getLong(row);
        } else if (type instanceof IntegerType) {
            return values.getInt(row);
        } else if (type instanceof BooleanType) {
            return values.getBoolean(row);
        } else if (type instanceof MapType) {
            return textMap(values.getMap(row));
        } else if (type instanceof ArrayType) {
            return texts(values.getArray(row));
        }
        @Nullable Object[] fields = new Object[((StructType) type).length()];
        for (int field = 0; field < fields.length; field++) {
            fields[field] = at(values.getChild(field), row);
        }
        return fields;
    }

    private static String text(String text) {
        if (text.length() > HeapPlan.MAX_ACTION_CHARS) {
            throw LogLimits.actionTooLarge();
        }
        return text;
    }

    private static Map<String, @Nullable String> textMap(MapValue entries) {
        Map<String, @Nullable String> map = new LinkedHashMap<>();
        for (int i = 0; i < entries.getSize(); i++) {
            map.put(entries.getKeys().getString(i), (String) at(entries.getValues(), i));
        }
        return StructReader.compact(map);
    }

    private static List<@Nullable Object> texts(ArrayValue array) {
        List<@Nullable Object> texts = new ArrayList<>();
        for (int i = 0; i < array.getSize(); i++) {
            texts.add(at(array.getElements(), i));
        }
        return texts;
    }
}
