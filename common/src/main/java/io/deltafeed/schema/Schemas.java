package io.deltafeed.schema;

import io.deltafeed.actions.Metadata;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Json;
import io.deltafeed.schema.ColumnType.ArrayOf;
import io.deltafeed.schema.ColumnType.Decimal;
import io.deltafeed.schema.ColumnType.MapOf;
import io.deltafeed.schema.ColumnType.Scalar;
import io.deltafeed.schema.ColumnType.Struct;
import io.deltafeed.schema.ColumnType.Unknown;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tools.jackson.core.JacksonException;
import tools.jackson.core.exc.StreamConstraintsException;
import tools.jackson.databind.JsonNode;

/** Reads a table's columns from its metadata, with column mapping and partitioning resolved. */
public final class Schemas {
    private static final Pattern DECIMAL = Pattern.compile("decimal\\(\\s*(\\d{1,2})\\s*,\\s*(\\d{1,2})\\s*\\)");

    private static final Pattern BOUNDED_STRING = Pattern.compile("(?i)(var)?char\\(\\s*\\d+\\s*\\)");

    private Schemas() {}

    public static Struct of(Metadata metadata) {
        try {
            return struct(json(metadata), metadata.columnMappingMode(), metadata.partitionColumns());
        } catch (JacksonException e) {
            throw corrupt(e);
        }
    }

    /** The schema as the log has it. */
    public static JsonNode json(Metadata metadata) {
        try {
            return Json.MAPPER.readTree(metadata.schemaString());
        } catch (JacksonException e) {
            int maxDepth =
                    Json.MAPPER.tokenStreamFactory().streamReadConstraints().getMaxNestingDepth();
            if (e instanceof StreamConstraintsException
                    && String.valueOf(e.getMessage()).contains("nesting depth")) {
                throw ErrorCode.LIMIT_EXCEEDED.error("The table's schema is nested too deeply: its JSON has more than "
                        + maxDepth + " levels, of which each struct takes three.");
            }
            throw corrupt(e);
        }
    }

    /** Whether it is {@code char(n)} or {@code varchar(n)}, which the protocol spells {@code string}. */
    public static boolean isBoundedString(String typeName) {
        return BOUNDED_STRING.matcher(typeName).matches();
    }

    private static DeltafeedException corrupt(JacksonException e) {
        return ErrorCode.LOG_CORRUPT.error("The table's schema cannot be read: " + e.getOriginalMessage(), e);
    }

    private static Struct struct(JsonNode struct, String mapping, List<String> partitionColumns) {
        List<JsonNode> written = struct.required("fields").valueStream().toList();
        List<JsonNode> partitioning = partitionColumns.stream()
                .flatMap(column -> ColumnNames.meantBy(column, written, Schemas::name).stream())
                .toList();
        Map<String, List<String>> namesWithoutCase = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        for (JsonNode field : written) {
            String name = physicalName(field, mapping);
            namesWithoutCase.computeIfAbsent(name, absent -> new ArrayList<>()).add(name);
        }
        List<Field> fields = new ArrayList<>();
        for (JsonNode field : written) {
            String physicalName = physicalName(field, mapping);
            JsonNode id = field.path("metadata").path("delta.columnMapping.id");
            fields.add(new Field(
                    name(field),
                    type(field.required("type"), mapping),
                    physicalName,
                    mapping.equals("id") && id.isNumber() ? id.intValue() : null,
                    partitioning.contains(field) ? Field.Source.PARTITION_VALUES : Field.Source.DATA_FILE,
                    namesWithoutCase.getOrDefault(physicalName, List.of()).stream()
                            .filter(name -> !name.equals(physicalName))
                            .toList()));
        }
        return new Struct(List.copyOf(fields));
    }

    private static String name(JsonNode field) {
        return field.required("name").stringValue();
    }

    private static String physicalName(JsonNode field, String mapping) {
        JsonNode mapped = field.path("metadata").path("delta.columnMapping.physicalName");
        return mapping.equals("none") ? name(field) : mapped.stringValue(name(field));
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
        if (isBoundedString(name)) {
            return Scalar.STRING;
        }
        Matcher decimal = DECIMAL.matcher(name);
        return decimal.matches()
                ? new Decimal(Integer.parseInt(decimal.group(1)), Integer.parseInt(decimal.group(2)))
                : new Unknown(name);
    }
}
