package io.deltafeed.schema;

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
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import tools.jackson.core.JacksonException;
import tools.jackson.core.exc.StreamConstraintsException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Reads a table's columns from its metadata, with column mapping and partitioning resolved. */
public final class Schemas {
    private static final String PHYSICAL_NAME = "delta.columnMapping.physicalName";
    private static final Pattern DECIMAL = Pattern.compile("decimal\\(\\s*0*(\\d{1,2})\\s*,\\s*0*(\\d{1,2})\\s*\\)");

    private static final Pattern STRING_OF_SPARK =
            Pattern.compile("(?i)(var)?char\\(\\s*\\d+\\s*\\)|string\\s+collate\\s+\\w+");

    /** The other names that Spark's parser takes for types of the protocol. */
    private static final Map<String, ColumnType> NAMES_OF_SPARK =
            Map.of("decimal", new Decimal(10, 0), "timestamp_ltz", Scalar.TIMESTAMP, "null", Scalar.VOID);

    private Schemas() {}

    /** Parses a schema under the table's column mapping mode, which is {@code name}, {@code id} or {@code none}. */
    public static Struct parse(String schemaString, String mapping, List<String> partitionColumns) {
        try {
            return struct(json(schemaString), mapping, partitionColumns);
        } catch (JacksonException e) {
            throw corrupt(e);
        }
    }

    /** The fields of a parsed schema, each with what its declaration adds. */
    public static List<DeclaredColumn> declaredColumns(Struct parsed, String schemaString) {
        JsonNode schema = json(schemaString);
        List<Field> fields = parsed.fields();
        return IntStream.range(0, fields.size())
                .mapToObj(i -> declared(fields.get(i), schema.path("fields").path(i)))
                .toList();
    }

    /** The reverse of {@link #parse}: names and types alone, with every field nullable. */
    public static JsonNode toJson(ColumnType type) {
        return toJson(type, (field, metadata) -> {});
    }

    /** With the physical names, so that {@link #parse} under the mapping {@code name} knows a column after a rename. */
    public static JsonNode toMappedJson(ColumnType type) {
        return toJson(type, (field, metadata) -> metadata.put(PHYSICAL_NAME, field.physicalName()));
    }

    private static JsonNode toJson(ColumnType type, BiConsumer<Field, ObjectNode> describe) {
        ObjectNode json = Json.MAPPER.createObjectNode();
        if (type instanceof Struct struct) {
            ArrayNode fields = json.put("type", "struct").putArray("fields");
            struct.fields()
                    .forEach(field -> describe.accept(
                            field,
                            fields.addObject()
                                    .put("name", field.name())
                                    .set("type", toJson(field.type(), describe))
                                    .put("nullable", true)
                                    .putObject("metadata")));
            return json;
        } else if (type instanceof ArrayOf array) {
            return json.put("type", "array")
                    .set("elementType", toJson(array.element(), describe))
                    .put("containsNull", true);
        } else if (type instanceof MapOf map) {
            return json.put("type", "map")
                    .set("keyType", toJson(map.key(), describe))
                    .set("valueType", toJson(map.value(), describe))
                    .put("valueContainsNull", true);
        }
        return json.stringNode(type.sqlName());
    }

    /** The schema as the log has it. */
    public static JsonNode json(String schemaString) {
        try {
            return Json.MAPPER.readTree(schemaString);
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

    private static DeltafeedException corrupt(JacksonException e) {
        return ErrorCode.LOG_CORRUPT.error("The table's schema cannot be read: " + e.getOriginalMessage(), e);
    }

    private static DeclaredColumn declared(Field field, JsonNode written) {
        boolean hasProtocolName = field.type() instanceof Scalar scalar
                && scalar.name()
                        .toLowerCase(Locale.ROOT)
                        .equals(written.path("type").stringValue(""));
        return new DeclaredColumn(
                field, hasProtocolName && !written.path("metadata").has("__COLLATIONS"));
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
                            .toList(),
                    false));
        }
        return new Struct(List.copyOf(fields));
    }

    private static String name(JsonNode field) {
        return requiredText(field, "name");
    }

    private static String requiredText(JsonNode parent, String key) {
        JsonNode value = parent.required(key);
        if (value.isNull()) {
            throw ErrorCode.LOG_CORRUPT.error("The table's schema cannot be read: a '" + key + "' in it is null.");
        }
        return value.stringValue();
    }

    private static String physicalName(JsonNode field, String mapping) {
        JsonNode mapped = field.path("metadata").path(PHYSICAL_NAME);
        return mapping.equals("none") ? name(field) : mapped.stringValue(name(field));
    }

    private static ColumnType type(JsonNode type, String mapping) {
        if (type.isString()) {
            return named(type.stringValue());
        }
        String kind = requiredText(type, "type");
        return switch (kind) {
            case "struct" -> struct(type, mapping, List.of());
            case "array" -> new ArrayOf(type(type.required("elementType"), mapping));
            case "map" -> new MapOf(type(type.required("keyType"), mapping), type(type.required("valueType"), mapping));
            // Spark's user-defined types, such as its vectors, are stored as the type that they name.
            case "udt" -> type(type.required("sqlType"), mapping);
            default -> new Unknown(kind);
        };
    }

    /** The type that a name stands for, as Spark reads it. */
    static ColumnType named(String name) {
        for (Scalar scalar : Scalar.values()) {
            if (scalar.name().equalsIgnoreCase(name)) {
                return scalar;
            }
        }
        if (STRING_OF_SPARK.matcher(name).matches()) {
            return Scalar.STRING;
        }
        Matcher decimal = DECIMAL.matcher(name);
        return decimal.matches()
                ? new Decimal(Integer.parseInt(decimal.group(1)), Integer.parseInt(decimal.group(2)))
                : NAMES_OF_SPARK.getOrDefault(name, new Unknown(name));
    }
}
