package io.deltafeed.rows.encode.avro;

import io.deltafeed.core.JsonBytes;
import io.deltafeed.registry.SchemaIds;
import io.deltafeed.registry.WireFormat;
import io.deltafeed.rows.encode.RowFormat;
import io.deltafeed.rows.plan.RowShape;
import io.deltafeed.schema.ColumnType.Struct;
import io.deltafeed.schema.Field;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.io.BinaryDecoder;
import org.jspecify.annotations.Nullable;

/** Reads Avro keys, each of which starts with the id of its schema. One thread at a time. */
final class AvroKeys implements RowFormat.KeyReader {
    private final RowShape shape;
    private final AvroSchemas schemas;
    private final SchemaIds ids;
    private final int currentId;
    private final List<String> rowNames;
    private final Map<Integer, Optional<Schema>> fittingSchemas = new HashMap<>();

    AvroKeys(RowShape shape, AvroSchemas schemas, SchemaIds ids) {
        this.shape = shape;
        this.schemas = schemas;
        this.ids = ids;
        this.currentId = ids.idOf(SchemaIds.Role.KEY, schemas.key(shape.key()).toString());
        this.rowNames = shape.row().fields().stream()
                .map(field -> AvroSchemas.nameFor(field.name()))
                .toList();
    }

    @Override
    public boolean isCurrent(byte[] key) {
        return WireFormat.schemaId(key).equals(OptionalInt.of(currentId));
    }

    @Override
    public byte @Nullable [] rowOf(byte[] key) {
        OptionalInt id = WireFormat.schemaId(key);
        Schema schema = id.isEmpty()
                ? null
                : fittingSchemas.computeIfAbsent(id.getAsInt(), this::fitting).orElse(null);
        if (schema == null) {
            return null;
        }
        // A field has the same bytes in a key as in a row, so it is enough to find where each ends.
        Map<String, byte[]> values = new HashMap<>();
        BinaryDecoder decoder = WireFormat.decoder(key);
        int start = WireFormat.HEADER_BYTES;
        try {
            for (Schema.Field field : schema.getFields()) {
                GenericDatumReader.skip(field.schema(), decoder);
                int end = key.length - decoder.inputStream().available();
                values.put(field.name(), Arrays.copyOfRange(key, start, end));
                start = end;
            }
        } catch (IOException | AvroRuntimeException | IndexOutOfBoundsException writtenUnderAnotherRegistry) {
            return null;
        }
        JsonBytes row = new JsonBytes();
        rowNames.forEach(name -> row.raw(values.getOrDefault(name, new byte[] {AvroWriters.NULL})));
        return row.take();
    }

    /** The schema with that id, if it is what a key of some of the row's columns would have now. */
    private Optional<Schema> fitting(int id) {
        return ids.schemaOf(id)
                .map(text -> new Schema.Parser().parse(text))
                .filter(schema -> schema.getType() == Schema.Type.RECORD)
                .filter(schema -> {
                    if (id == currentId) {
                        return true;
                    }
                    List<Field> columns = schema.getFields().stream()
                            .map(field -> rowNames.indexOf(field.name()))
                            .filter(index -> index >= 0)
                            .map(shape.row().fields()::get)
                            .toList();
                    return schema.equals(schemas.key(new Struct(columns)));
                });
    }
}
