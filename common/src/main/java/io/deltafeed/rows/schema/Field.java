package io.deltafeed.rows.schema;

import org.jspecify.annotations.Nullable;

/**
 * A column, or a field of a struct.
 *
 * @param physicalName its name in data files and partition values
 * @param id its Parquet field id, where the table maps columns by id
 * @param source where its values are
 */
public record Field(
        String name,
        ColumnType type,
        String physicalName,
        @Nullable Integer id,
        Source source) {

    public enum Source {
        DATA_FILE,
        PARTITION_VALUES,
        /** It is null, whatever the file holds under its name. */
        NOWHERE
    }

    Field with(ColumnType type, Source source) {
        return new Field(name, type, physicalName, id, source);
    }
}
