package io.deltafeed.kernel;

import io.delta.kernel.types.StructField;
import io.delta.kernel.types.StructType;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads the fields of one struct of the log, each call taking the next field. */
final class StructReader {
    private final String name;
    private final StructType type;
    private final @Nullable Object[] fields;
    private int field = -1;

    /** Takes the fields as {@link JsonLines} and {@link VectorValues} give them. */
    StructReader(StructField column, @Nullable Object[] fields) {
        this.name = column.getName();
        this.type = (StructType) column.getDataType();
        this.fields = fields;
    }

    /** Most maps have no entry or one, and a cache holds a great many of them. */
    static Map<String, @Nullable String> compact(Map<String, @Nullable String> map) {
        if (map.isEmpty()) {
            return Map.of();
        }
        Map.Entry<String, @Nullable String> first = map.entrySet().iterator().next();
        return map.size() == 1
                ? Collections.singletonMap(first.getKey(), first.getValue())
                : Collections.unmodifiableMap(map);
    }

    /** The value that was just read, which must be there. */
    <T> T required(@Nullable T value) {
        if (value == null) {
            throw new MalformedLogException(name + " has no " + type.at(field).getName());
        }
        return value;
    }

    @Nullable
    String text() {
        return (String) fields[++field];
    }

    @Nullable
    Long int64() {
        return (Long) fields[++field];
    }

    @Nullable
    Integer int32() {
        return (Integer) fields[++field];
    }

    @Nullable
    Boolean flag() {
        return (Boolean) fields[++field];
    }

    @Nullable
    StructReader struct() {
        return fields[++field] instanceof Object[] inner ? new StructReader(type.at(field), inner) : null;
    }

    @Nullable
    List<String> texts() {
        return fields[++field] instanceof List<?> texts
                ? texts.stream().map(text -> required((String) text)).toList()
                : null;
    }

    @SuppressWarnings("unchecked") // The log's schema has no other maps.
    @Nullable
    Map<String, @Nullable String> textMap() {
        return (Map<String, @Nullable String>) fields[++field];
    }
}
