package io.deltafeed.connect;

import io.deltafeed.connect.ValueReaders.StructReader;
import io.deltafeed.rows.EventForm;
import io.deltafeed.rows.RowOptions;
import io.deltafeed.rows.encode.Frame;
import io.deltafeed.rows.encode.SourceFields;
import io.deltafeed.rows.encode.Stamp;
import io.deltafeed.rows.encode.json.ConnectSchemas;
import io.deltafeed.rows.plan.ChangeType;
import io.deltafeed.rows.plan.RowShape;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/** Makes the packed events of one shape into structs, with the schemas of {@code connect-json}. */
final class EventStructs {
    private final SourceFields source;
    private final boolean isFlat;
    private final Schema keySchema;
    private final Schema valueSchema;
    private final StructReader keys;
    private final StructReader rows;

    EventStructs(RowShape shape, RowOptions options, Conversion conversion) {
        ConnectSchemas json = new ConnectSchemas(options.table().toString(), options.form());
        StructSchemas schemas = new StructSchemas(conversion.needsAvroNames());
        this.source = new SourceFields(options.table(), shape.isKeyed());
        this.isFlat = options.form().envelope() == EventForm.Envelope.FLAT;
        this.keySchema = schemas.parse(json.key(shape.key()));
        this.valueSchema = schemas.parse(isFlat ? json.flat(Frame.flat(shape.row())) : json.envelope(shape.row()));
        // As null, different keys would become one.
        this.keys = new ValueReaders(false).struct(keySchema);
        this.rows = new ValueReaders(conversion.notFinite() == Conversion.NotFinite.NULL)
                .struct(isFlat ? valueSchema : valueSchema.field("after").schema());
    }

    /** For the events of one type in a batch. */
    Unpacker unpacker(ChangeType type, Stamp stamp) {
        Struct origin = isFlat ? null : sourceOf(type, stamp);
        return new Unpacker(source.isKeyed() ? keySchema : null, valueSchema, (unused, packed) -> {
            try {
                BinaryDecoder in = DecoderFactory.get().binaryDecoder(packed, null);
                Struct key = keys.read(in);
                Struct value = origin == null
                        ? rows.read(in)
                        : envelope(in, type, stamp).put("source", origin);
                return new Unpacker.Contents(source.isKeyed() ? key : null, value);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
    }

    private Struct envelope(BinaryDecoder in, ChangeType type, Stamp stamp) throws IOException {
        Struct envelope = new Struct(valueSchema).put(type.hasBefore() ? "before" : "after", rows.read(in));
        if (type == ChangeType.UPDATE) {
            // The new row comes behind its key too, which is the same.
            keys.read(in);
            envelope.put("after", rows.read(in));
        }
        return envelope.put("op", type.operation()).put("ts_ms", stamp.readMillis());
    }

    private Struct sourceOf(ChangeType type, Stamp stamp) {
        Struct struct = new Struct(valueSchema.field("source").schema());
        List<@Nullable Object> values = source.values(type, stamp);
        struct.schema().fields().forEach(field -> struct.put(field, values.get(field.index())));
        return struct;
    }
}
