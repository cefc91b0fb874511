package io.deltafeed.rows.encode.json;

import io.deltafeed.core.Json;
import io.deltafeed.schema.ColumnType;
import io.deltafeed.schema.ColumnType.ArrayOf;
import io.deltafeed.schema.ColumnType.Decimal;
import io.deltafeed.schema.ColumnType.MapOf;
import io.deltafeed.schema.ColumnType.Scalar;
import io.deltafeed.schema.ColumnType.Struct;
import io.deltafeed.schema.Field;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Kafka Connect's schemas for keys and events. Every column is optional, since a replaced schema can null any. */
final class ConnectSchemas {
    private ConnectSchemas() {}

    static byte[] key(String table, Struct key) {
        return Json.MAPPER.writeValueAsBytes(of(key).put("optional", false).put("name", table + ".Key"));
    }

    /** Sinks tell a Debezium envelope by the ending of its name. */
    static byte[] envelope(String table, Struct row) {
        ObjectNode source = required("struct").put("name", "io.deltafeed.Source");
        source.putArray("fields")
                .add(required("string").put("field", "connector"))
                .add(required("string").put("field", "table"))
                .add(required("int64").put("field", "version"))
                .add(required("int64").put("field", "ts_ms"))
                .add(optional("string").put("field", "change_type"));
        ObjectNode envelope = required("struct").put("name", table + ".Envelope");
        envelope.putArray("fields")
                .add(of(row).put("name", table + ".Value").put("field", "before"))
                .add(of(row).put("name", table + ".Value").put("field", "after"))
                .add(required("string").put("field", "op"))
                .add(required("int64").put("field", "ts_ms"))
                .add(source.put("field", "source"));
        return Json.MAPPER.writeValueAsBytes(envelope);
    }

    private static ObjectNode of(ColumnType type) {
        if (type instanceof Struct struct) {
            ObjectNode schema = optional("struct");
            ArrayNode fields = schema.putArray("fields");
            for (Field field : struct.fields()) {
                fields.add(of(field.type()).put("field", field.name()));
            }
            return schema;
        }
        if (type instanceof ArrayOf array) {
            return optional("array").set("items", of(array.element()));
        }
        if (type instanceof MapOf map) {
            return optional("map").set("keys", of(map.key())).set("values", of(map.value()));
        }
        if (type instanceof Decimal decimal) {
            ObjectNode schema = logical("bytes", "Decimal");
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
            case DATE -> logical("int32", "Date");
            case TIMESTAMP, TIMESTAMP_NTZ -> logical("int64", "Timestamp");
        };
    }

    private static ObjectNode logical(String type, String name) {
        return optional(type)
                .put("name", "org.apache.kafka.connect.data." + name)
                .put("version", 1);
    }

    private static ObjectNode optional(String type) {
        return required(type).put("optional", true);
    }

    private static ObjectNode required(String type) {
        return Json.MAPPER.createObjectNode().put("type", type).put("optional", false);
    }
}
