package io.deltafeed.rows;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.stream.Collectors.toSet;

import io.deltafeed.config.RowsConfig;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.JsonBytes;
import io.deltafeed.core.TableName;
import io.deltafeed.rows.json.ConnectSchemas;
import io.deltafeed.rows.json.ValueForm;
import io.deltafeed.schema.ColumnNames;
import io.deltafeed.schema.ColumnType.Struct;
import io.deltafeed.schema.Field;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;

/** What the keys and rows of events hold under a schema, and what the format wraps them in. */
record RowShape(TableName table, RowsConfig config, Struct row, Struct key) {
    /** The text around a payload. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared, and copied for each row.
    record Wrapper(byte[] start, byte[] end) {}

    static RowShape of(TableName table, RowsConfig config, Struct schema) {
        List<Field> keys = config.keys().stream().map(name -> key(name, schema)).toList();
        Set<String> wanted = config.columns().stream()
                .flatMap(name -> ColumnNames.meantBy(name, schema.fields(), Field::name).stream())
                .map(Field::name)
                .collect(toSet());
        List<Field> columns = schema.fields().stream()
                .filter(field -> config.columns().isEmpty() || wanted.contains(field.name()))
                .toList();
        return new RowShape(table, config, new Struct(columns), new Struct(keys));
    }

    /** For rows that were written under an earlier schema: each keeps the key under which it was published. */
    RowShape withKeysOf(Struct earlier, Struct readableRow) {
        List<Field> keys = key.fields().stream()
                .map(field -> Objects.requireNonNullElse(earlier.field(field.name()), field))
                .toList();
        return new RowShape(table, config, readableRow, new Struct(keys));
    }

    boolean isKeyed() {
        return !key.fields().isEmpty();
    }

    ValueForm form() {
        return config.format() == RowsConfig.Format.JSON ? ValueForm.PLAIN : ValueForm.CONNECT;
    }

    Wrapper keyWrapper() {
        return wrapper(() -> ConnectSchemas.key(table.toString(), key));
    }

    Wrapper valueWrapper() {
        return wrapper(() -> ConnectSchemas.envelope(table.toString(), row));
    }

    private Wrapper wrapper(Supplier<byte[]> connectSchema) {
        if (config.format() == RowsConfig.Format.JSON) {
            return new Wrapper(new byte[0], new byte[0]);
        }
        JsonBytes start = new JsonBytes().raw("{\"schema\":").raw(connectSchema.get());
        return new Wrapper(start.raw(",\"payload\":").take(), "}".getBytes(US_ASCII));
    }

    private static Field key(String name, Struct schema) {
        Field field = schema.field(name);
        if (field == null) {
            List<String> names = schema.fields().stream().map(Field::name).toList();
            throw ErrorCode.KEY_COLUMN_MISSING.error(
                    "The key column '%s' is not among the table's columns, %s. Correct rows.keys."
                            .formatted(name, names));
        }
        return field;
    }
}
