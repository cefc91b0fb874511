package io.deltafeed.rows.schema;

import io.deltafeed.actions.Metadata;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Json;
import io.deltafeed.rows.schema.ColumnType.ArrayOf;
import io.deltafeed.rows.schema.ColumnType.Decimal;
import io.deltafeed.rows.schema.ColumnType.MapOf;
import io.deltafeed.rows.schema.ColumnType.Scalar;
import io.deltafeed.rows.schema.ColumnType.Struct;
import io.deltafeed.rows.schema.ColumnType.Unknown;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;

/** Reads a table's columns from its metadata, with column mapping and partitioning resolved. */
public final class Schemas {
    private static final Pattern DECIMAL = Pattern.compile("decimal\\(\\s*(\\d{1,2})\\s*,\\s*(\\d{1,2})\\s*\\)");

    private Schemas() {}

    public static Struct of(Metadata metadata) {
        try {
            JsonNode schema = Json.MAPPER.readTree(metadata.schemaString());
            return struct(schema, metadata.columnMappingMode(), metadata.partitionColumns());
        } catch (JacksonException e) {
            throw ErrorCode.LOG_CORRUPT.error("The table's schema cannot be read: " + e.getOriginalMessage(), e);
        }
    }

    private static Struct struct(JsonNode struct, String mapping, List<String> partitionColumns) {
        List<Field> fields = new ArrayList<>();
        for (JsonNode field : struct.required("fields")) {
            String name = field.required("name").stringValue();
            JsonNode physicalName = field.path("metadata").path("delta.columnMapping.physicalName");
            JsonNode id = field.path("metadata").path("delta.columnMapping.id");
            fields.add(new Field(
                    name,
                    type(field.required("type"), mapping),
                    mapping.equals("none") ? name : physicalName.stringValue(name),
                    mapping.equals("id") && id.isNumber() ? id.intValue() : null,
                    partitionColumns.stream().anyMatch(name::equalsIgnoreCase)
                            ? Field.Source.PARTITION_VALUES
                            : Field.Source.DATA_FILE));
        }
        return new Struct(List.copyOf(fields));
    }

    private static ColumnType type(JsonNode type, String mapping) {
        if (type.isString()) {
            return named(type.stringValue());
        }
        String kind = type.required("type").stringValue();
        return switch (kind) {
            case "struct" -> struct(type, mapping, List.of());
            case "array" -> new ArrayOf(type(type.required("elementType"), mapping));
            case "map" -> new MapOf(type(type.required("keyType"), mapping), type(type.required("valueType"), mapping));
            // Spark's user-defined types, such as its vectors, are stored as the type that they name.
            case "udt" -> type(type.required("sqlType"), mapping);
            default -> new Unknown(kind);
        };
    }

    private static ColumnType named(String name) {
        for (Scalar scalar : Scalar.values()) {
            if (scalar.name().equalsIgnoreCase(name)) {
                return scalar;
            }
        }
        Matcher decimal = DECIMAL.matcher(name);
        return decimal.matches()
                ? new Decimal(Integer.parseInt(decimal.group(1)), Integer.parseInt(decimal.group(2)))
                : new Unknown(name);
    }
}
