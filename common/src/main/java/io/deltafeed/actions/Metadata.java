package io.deltafeed.actions;

import io.deltafeed.schema.ColumnType.Struct;
import io.deltafeed.schema.Schemas;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A table's identity, schema and settings.
 *
 * @param schemaString {@link #NO_SCHEMA} where the log has none
 */
public record Metadata(
        String id,
        @Nullable String name,
        @Nullable String description,
        String formatProvider,
        Map<String, @Nullable String> formatOptions,
        String schemaString,
        List<String> partitionColumns,
        Map<String, @Nullable String> configuration,
        @Nullable Long createdTime)
        implements Action {

    /** A pipeline's table has no schema at first, and again after a full refresh. Spark reads that as no columns. */
    public static final String NO_SCHEMA = "{\"type\":\"struct\",\"fields\":[]}";

    public boolean hasSchema() {
        return !schemaString.equals(NO_SCHEMA);
    }

    /** Parses the table's columns, with column mapping and partitioning resolved. */
    public Struct schema() {
        return Schemas.parse(schemaString, columnMappingMode(), partitionColumns);
    }

    /** The stored column of row ids, or null unless row tracking is on. A table that only supports it keeps no ids. */
    public @Nullable String rowIdColumn() {
        return setting("delta.enableRowTracking").equals("true")
                ? configuration.get("delta.rowTracking.materializedRowIdColumnName")
                : null;
    }

    public boolean recordsChanges() {
        return setting("delta.enableChangeDataFeed").equals("true");
    }

    /** {@code name}, {@code id} or {@code none}. */
    public String columnMappingMode() {
        String mode = setting("delta.columnMapping.mode");
        return mode.isEmpty() ? "none" : mode;
    }

    /** A table property in lower case, or empty. */
    public String setting(String key) {
        String value = configuration.get(key);
        return value == null ? "" : value.toLowerCase(Locale.ROOT);
    }
}
