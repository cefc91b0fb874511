package io.deltafeed.rows.encode.json;

import io.deltafeed.core.Json;
import io.deltafeed.rows.EventForm;
import io.deltafeed.rows.encode.ConnectNames;
import io.deltafeed.rows.encode.SourceFields;
import io.deltafeed.schema.ColumnType;
import io.deltafeed.schema.ColumnType.ArrayOf;
import io.deltafeed.schema.ColumnType.Decimal;
import io.deltafeed.schema.ColumnType.MapOf;
import io.deltafeed.schema.ColumnType.Scalar;
import io.deltafeed.schema.ColumnType.Struct;
import io.deltafeed.schema.Field;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Kafka Connect's schemas for keys and events. Every column is optional, since a replaced schema can null any. */
public record ConnectSchemas(String table, EventForm form) {
    /** Its nested schemas have no names, since this text is part of every key, and so decides the key's partition. */
    public byte[] key(Struct key) {
        return Json.MAPPER.writeValueAsBytes(
                columns(key, null).put("optional", false).put("name", table + ".Key"));
    }

    public byte[] flat(Struct columns) {
        return Json.MAPPER.writeValueAsBytes(value(columns).put("optional", false));
    }

    /** Sinks tell a Debezium envelope by the ending of its name. */
    public byte[] envelope(Struct row) {
        ObjectNode source = required("struct").put("name", "io.deltafeed.Source");
        ArrayNode entries = source.putArray("fields");
        SourceFields.ENTRIES.forEach(entry -> entries.add(required(entry.isText() ? "string" : "int64")
                .put("optional", entry.isOptional())
                .put("field", entry.name())));
        ObjectNode envelope = required("struct").put("name", table + ".Envelope");
        envelope.putArray("fields")
                .add(value(row).put("field", "before"))
                .add(value(row).put("field", "after"))
                .add(required("string").put("field", "op"))
                .add(required("int64").put("field", "ts_ms"))
                .add(source.put("field", "source"));
        return Json.MAPPER.writeValueAsBytes(envelope);
    }

    private ObjectNode value(Struct row) {
        return columns(row, table + ".Value");
    }

    private ObjectNode columns(Struct struct, @Nullable String name) {
        ObjectNode schema = optional("struct");
        ArrayNode fields = schema.putArray("fields");
        for (Field field : struct.fields()) {
            fields.add(of(field.type(), inside(name, field.name())).put("field", field.name()));
        }
        return name == null ? schema : schema.put("name", name);
    }

    private static @Nullable String inside(@Nullable String name, String part) {
        return name == null ? null : name + "." + part;
    }

    /** @param name for a struct in this place */
    private ObjectNode of(ColumnType type, @Nullable String name) {
        if (form.nested() == EventForm.Nested.JSON && (type.isNested() || type == Scalar.VARIANT)) {
            return logical("string", ConnectNames.JSON);
        }
        if (type instanceof Struct struct) {
            return columns(struct, name);
        }
        if (type instanceof ArrayOf array) {
            return optional("array").set("items", of(array.element(), inside(name, "element")));
        }
        if (type instanceof MapOf map) {
            return optional("map")
                    .set("keys", of(map.key(), inside(name, "key")))
                    .set("values", of(map.value(), inside(name, "value")));
        }
        if (type instanceof Decimal decimal) {
            ObjectNode schema = logical("bytes", "org.apache.kafka.connect.data.Decimal");
            schema.putObject("parameters")
                    .put("scale", Integer.toString(decimal.scale()))
                    .put("connect.decimal.precision", Integer.toString(decimal.precision()));
            return schema;
        }
        // An unknown type stops the table before any value of it is written.
        return switch (type instanceof Scalar scalar ? scalar : Scalar.VOID) {
            case BOOLEAN -> optional("boolean");
            case BYTE -> optional("int8");
            case SHORT -> optional("int16");
            case INTEGER -> optional("int32");
            case LONG -> optional("int64");
            case FLOAT -> optional("float");
            case DOUBLE -> optional("double");
            case STRING, VARIANT, VOID -> optional("string");
            case BINARY -> optional("bytes");
            case DATE -> logical("int32", "org.apache.kafka.connect.data.Date");
            case TIMESTAMP, TIMESTAMP_NTZ ->
                switch (form.timestamps()) {
                    case MILLIS -> logical("int64", ConnectNames.TIMESTAMP);
                    case MICROS -> logical("int64", ConnectNames.MICRO_TIMESTAMP);
                    case TEXT ->
                        type == Scalar.TIMESTAMP ? logical("string", ConnectNames.ZONED_TIMESTAMP) : optional("string");
                };
        };
    }

    private static ObjectNode logical(String type, String name) {
        return optional(type).put("name", name).put("version", 1);
    }

    private static ObjectNode optional(String type) {
        return required(type).put("optional", true);
    }

    private static ObjectNode required(String type) {
        return Json.MAPPER.createObjectNode().put("type", type).put("optional", false);
    }
}
