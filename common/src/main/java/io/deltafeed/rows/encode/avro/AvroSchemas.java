package io.deltafeed.rows.encode.avro;

import static java.util.stream.Collectors.joining;

import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.TableName;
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
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** Avro's schemas for one table's keys and events. Every column may be null, since a replaced schema can null any. */
public final class AvroSchemas {
    private static final String CONNECT_NAME = "connect.name";

    private final String namespace;
    private final EventForm form;

    AvroSchemas(TableName table, EventForm form) {
        this.namespace = Stream.of(table.share(), table.schema(), table.table())
                .map(AvroSchemas::nameFor)
                .collect(joining("."));
        this.form = form;
    }

    Schema key(Struct key) {
        return record("Key", namespace, key, namespace + ".key");
    }

    Schema value(Struct row) {
        return record("Value", namespace, row, namespace + ".value");
    }

    /** Sinks tell a Debezium envelope by the ending of its name. */
    Schema envelope(Struct row) {
        Schema value = value(row);
        List<Schema.Field> source = SourceFields.ENTRIES.stream()
                .map(entry -> {
                    Schema type = Schema.create(entry.isText() ? Schema.Type.STRING : Schema.Type.LONG);
                    return entry.isOptional()
                            ? optional(entry.name(), null, type)
                            : new Schema.Field(entry.name(), type);
                })
                .toList();
        return Schema.createRecord(
                "Envelope",
                null,
                namespace,
                false,
                List.of(
                        optional("before", null, value),
                        optional("after", null, value),
                        new Schema.Field("source", Schema.createRecord("Source", null, "io.deltafeed", false, source)),
                        new Schema.Field("op", Schema.create(Schema.Type.STRING)),
                        new Schema.Field("ts_ms", Schema.create(Schema.Type.LONG))));
    }

    /** Letters beyond ASCII keep their code, or all names of one length in another script would be equal. */
    public static String nameFor(String name) {
        StringBuilder allowed = new StringBuilder();
        for (int i = 0; i < name.length(); i++) {
            char character = name.charAt(i);
            if (character > 127) {
                allowed.append("_u").append(HexFormat.of().toHexDigits(character));
            } else {
                allowed.append(Character.isLetterOrDigit(character) ? character : '_');
            }
        }
        return (allowed.isEmpty() || Character.isDigit(allowed.charAt(0)) ? "_" : "") + allowed;
    }

    /** @param path the namespace of the records inside it, each of which is named for its place */
    private Schema record(String name, String space, Struct struct, String path) {
        Map<String, String> columns = new HashMap<>();
        List<Schema.Field> fields = new ArrayList<>();
        for (Field field : struct.fields()) {
            String allowed = nameFor(field.name());
            String other = columns.put(allowed, field.name());
            if (other != null) {
                throw ErrorCode.SCHEMA_REFUSED.error(
                        "'%s' and '%s' would both be called %s in Avro. Rename one, or leave it out with rows.columns or the policy's exclude."
                                .formatted(other, field.name(), allowed));
            }
            fields.add(optional(
                    allowed,
                    allowed.equals(field.name()) ? null : field.name(),
                    of(field.type(), path + "." + allowed)));
        }
        return Schema.createRecord(name, null, space, false, fields);
    }

    private Schema of(ColumnType type, String path) {
        if (type.isNested() && form.nested() == EventForm.Nested.JSON) {
            return of(Scalar.VARIANT, path);
        } else if (type instanceof Struct struct) {
            return record("Struct", path, struct, path);
        } else if (type instanceof ArrayOf array) {
            return Schema.createArray(orNull(of(array.element(), path + ".element")));
        } else if (type instanceof MapOf map) {
            return map(map, path);
        } else if (type instanceof Decimal decimal) {
            return LogicalTypes.decimal(decimal.precision(), decimal.scale())
                    .addToSchema(Schema.create(Schema.Type.BYTES));
        }
        // An unknown type stops the table before any value of it is written.
        return switch (type instanceof Scalar scalar ? scalar : Scalar.VOID) {
            case BOOLEAN -> Schema.create(Schema.Type.BOOLEAN);
            case BYTE -> with(Schema.create(Schema.Type.INT), "connect.type", "int8");
            case SHORT -> with(Schema.create(Schema.Type.INT), "connect.type", "int16");
            case INTEGER -> Schema.create(Schema.Type.INT);
            case LONG -> Schema.create(Schema.Type.LONG);
            case FLOAT -> Schema.create(Schema.Type.FLOAT);
            case DOUBLE -> Schema.create(Schema.Type.DOUBLE);
            case STRING, VOID -> Schema.create(Schema.Type.STRING);
            case VARIANT -> with(Schema.create(Schema.Type.STRING), CONNECT_NAME, ConnectNames.JSON);
            case BINARY -> Schema.create(Schema.Type.BYTES);
            case DATE -> LogicalTypes.date().addToSchema(Schema.create(Schema.Type.INT));
            case TIMESTAMP -> timestamp(true);
            case TIMESTAMP_NTZ -> timestamp(false);
        };
    }

    /** The keys of Avro's maps are strings. Any other map is an array of entries, as Kafka Connect writes it. */
    private Schema map(MapOf map, String path) {
        if (map.key() == Scalar.STRING) {
            return Schema.createMap(orNull(of(map.value(), path + ".value")));
        }

        return Schema.createArray(
                with(record("MapEntry", path, map.entry(), path), "connect.internal.type", "MapEntry"));
    }

    private Schema timestamp(boolean utc) {
        Schema number = Schema.create(Schema.Type.LONG);
        Schema text = Schema.create(Schema.Type.STRING);
        return switch (form.timestamps()) {
            case MILLIS ->
                utc
                        ? LogicalTypes.timestampMillis().addToSchema(number)
                        : with(
                                LogicalTypes.localTimestampMillis().addToSchema(number),
                                CONNECT_NAME,
                                ConnectNames.TIMESTAMP);
            case MICROS ->
                with(
                        (utc ? LogicalTypes.timestampMicros() : LogicalTypes.localTimestampMicros())
                                .addToSchema(number),
                        CONNECT_NAME,
                        ConnectNames.MICRO_TIMESTAMP);
            case TEXT -> utc ? with(text, CONNECT_NAME, ConnectNames.ZONED_TIMESTAMP) : text;
        };
    }

    private static Schema.Field optional(String name, @Nullable String doc, Schema type) {
        return new Schema.Field(name, orNull(type), doc, Schema.Field.NULL_DEFAULT_VALUE);
    }

    private static Schema orNull(Schema type) {
        return Schema.createUnion(Schema.create(Schema.Type.NULL), type);
    }

    private static Schema with(Schema schema, String property, String value) {
        schema.addProp(property, value);
        return schema;
    }
}
