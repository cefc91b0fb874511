package io.deltafeed.schema;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A column, or a field of a struct.
 *
 * @param physicalName its name in data files and partition values
 * @param id its Parquet field id, where the table maps columns by id
 * @param source where its values are
 * @param lookalikes the physical names of its siblings that differ from its own only in case, which is rarely any
 * @param hashed whether a policy puts a hash in the place of each value
 */
public record Field(
        String name,
        ColumnType type,
        String physicalName,
        @Nullable Integer id,
        Source source,
        List<String> lookalikes,
        boolean hashed) {
    public enum Source {
        DATA_FILE,
        PARTITION_VALUES,
        /** The file's column of that physical name, or else the row's place in the file after the file's first id. */
        ROW_ID,
        /** Every row has its physical name as the value. */
        CONSTANT,
        /** It is null, whatever the file holds under its name. */
        NOWHERE
    }

    /**
     * Where it is among the columns of a file, or among that file's partition values.
     *
     * @throws IllegalArgumentException if there are several such places
     */
    public <T> @Nullable T placeAmong(Collection<T> stored, Function<T, String> nameOf) {
        List<T> places = placesAmong(stored, nameOf);
        if (places.size() > 1) {
            throw new IllegalArgumentException(
                    "it has several columns whose names differ from " + physicalName + " only in case");
        }
        return places.isEmpty() ? null : places.get(0);
    }

    /**
     * Its value for a file, as {@link PartitionText} spells it.
     *
     * @throws IllegalArgumentException if the log gives no one value of its type
     */
    public @Nullable String partitionValue(Map<String, @Nullable String> values) {
        String key = placeAmong(values.keySet(), Function.identity());
        return PartitionText.respell(type, key == null ? null : values.get(key));
    }

    <T> List<T> placesAmong(Collection<T> stored, Function<T, String> nameOf) {
        return ColumnNames.meantBy(physicalName, stored, nameOf).stream()
                .filter(place -> !lookalikes.contains(nameOf.apply(place)))
                .toList();
    }

    public Field with(ColumnType type, Source source) {
        return new Field(name, type, physicalName, id, source, lookalikes, hashed);
    }

    /** A field that is in no table's schema. */
    public static Field named(String name, ColumnType type) {
        return new Field(name, type, name, null, Source.DATA_FILE, List.of(), false);
    }

    /** A string that is the same in every row. */
    public static Field constant(String name, String value) {
        return new Field(name, ColumnType.Scalar.STRING, value, null, Source.CONSTANT, List.of(), false);
    }

    /** This field, read from where an earlier version stored it. */
    public Field storedAs(Field earlier, ColumnType readAs) {
        return new Field(
                name,
                readAs,
                earlier.physicalName,
                earlier.id,
                source == Source.NOWHERE ? source : earlier.source,
                earlier.lookalikes,
                hashed);
    }

    public Field asHashed() {
        return new Field(name, type, physicalName, id, source, lookalikes, true);
    }

    /** As it is once its hashes, at any depth, have been made. */
    public Field masked() {
        return new Field(
                name,
                hashed ? ColumnType.Scalar.STRING : type.mapStructs(ColumnType.Struct::masked),
                physicalName,
                id,
                source,
                lookalikes,
                false);
    }
}
