package io.deltafeed.rows.encode.json;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.deltafeed.core.Json;
import io.deltafeed.core.JsonBytes;
import io.deltafeed.rows.encode.RowFormat;
import io.deltafeed.rows.plan.RowShape;
import io.deltafeed.schema.ColumnType;
import io.deltafeed.schema.ColumnType.Scalar;
import io.deltafeed.schema.Field;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.MissingNode;

/** Reads keys of the {@code json} format. */
record PlainKeys(RowShape shape) implements RowFormat.KeyReader {
    @Override
    public boolean isCurrent(byte[] key) {
        JsonNode columns = parse(key);
        List<Field> fields = shape.key().fields();
        return List.copyOf(columns.propertyNames())
                        .equals(fields.stream().map(Field::name).toList())
                && fields.stream().allMatch(field -> isSpelledAs(field.type(), columns.path(field.name())));
    }

    @Override
    public byte @Nullable [] rowOf(byte[] key) {
        byte[] row = withoutTable(key, shape);
        JsonNode columns = parse(row);
        // A column that the row lacks may be one that a policy has come to hide.
        return columns.isObject()
                        && columns.propertyNames().stream()
                                .allMatch(name -> shape.row().field(name) != null)
                ? row
                : null;
    }

    /** A key's object without the field that {@code tableInKey} adds. It is cut, since parsing would respell numbers. */
    static byte[] withoutTable(byte[] object, RowShape shape) {
        int field = new String(object, ISO_8859_1).lastIndexOf(",\"" + RowShape.TABLE_FIELD + "\":");
        return field < 0 || !shape.hasTableInKey()
                ? object
                : new JsonBytes().raw(object, 0, field).raw('}').take();
    }

    /** Missing for a key of another format. */
    static JsonNode parse(byte[] key) {
        try {
            return Json.MAPPER.readTree(key);
        } catch (JacksonException notJson) {
            return MissingNode.getInstance();
        }
    }

    /** These are the widenings after which an equal value has another text. */
    private static boolean isSpelledAs(ColumnType type, JsonNode value) {
        String text = value.stringValue("");
        if (value.isNull()) {
            return true;
        } else if (type instanceof ColumnType.Decimal decimal) {
            return value.isString()
                    && (text.contains(".") ? text.length() - text.indexOf('.') - 1 : 0) == decimal.scale();
        }
        return type == Scalar.DOUBLE ? !value.isIntegralNumber() : type != Scalar.TIMESTAMP_NTZ || text.contains("T");
    }
}
