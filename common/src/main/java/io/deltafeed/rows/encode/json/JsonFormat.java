package io.deltafeed.rows.encode.json;

import io.deltafeed.core.JsonBytes;
import io.deltafeed.core.TableName;
import io.deltafeed.rows.EventForm;
import io.deltafeed.rows.encode.Frame;
import io.deltafeed.rows.encode.RowFormat;
import io.deltafeed.rows.encode.SourceFields;
import io.deltafeed.rows.plan.RowShape;
import io.deltafeed.schema.ColumnType.Struct;
import io.deltafeed.vector.Indexes;
import java.util.function.Supplier;

/** Events as JSON: plain, or each with the schema that Kafka Connect's {@code JsonConverter} needs. */
public final class JsonFormat implements RowFormat {
    private final TableName table;
    private final EventForm form;
    private final boolean forConnect;
    private final ConnectSchemas schemas;
    private final ValueWriters writers;

    public JsonFormat(TableName table, EventForm form) {
        this.table = table;
        this.form = form;
        this.forConnect = form.format() == EventForm.Format.CONNECT_JSON;
        this.schemas = new ConnectSchemas(table.toString(), form);
        this.writers = new ValueWriters(forConnect ? new ConnectForm(form.timestamps()) : ValueForm.PLAIN);
    }

    @Override
    public ImageWriter key(Struct key, int[] columns) {
        ImageWriter payload = keyPayload(key, columns);
        if (!forConnect) {
            return payload;
        }
        byte[] start = beforePayload(schemas.key(key));
        return (vectors, row, out) -> {
            payload.write(vectors, row, out.raw(start));
            out.raw('}');
        };
    }

    /** A key without its schema. */
    public ImageWriter keyPayload(Struct key, int[] columns) {
        return object(key, columns)::write;
    }

    @Override
    public ImageWriter row(RowShape shape, int[] keyColumns) {
        return object(shape.row(), Indexes.upTo(shape.row().fields().size()))::write;
    }

    @Override
    public Envelope envelope(RowShape shape) {
        if (form.envelope() == EventForm.Envelope.DEBEZIUM) {
            return under(() -> schemas.envelope(shape.row())).debezium(new SourceFields(table, shape.isKeyed()));
        }
        Struct columns = Frame.flat(shape.row());
        return under(() -> schemas.flat(columns)).flat(!shape.row().fields().isEmpty(), writers.form());
    }

    @Override
    public KeyReader keyReader(RowShape shape) {
        return forConnect ? new ConnectKeys(shape, key -> beforePayload(schemas.key(key))) : new PlainKeys(shape);
    }

    private ValueWriters.ValueWriter object(Struct columns, int[] positions) {
        return writers.object(
                columns, positions, form.nested() == EventForm.Nested.JSON ? writers::nestedAsText : writers::of);
    }

    private JsonEnvelopes under(Supplier<byte[]> schema) {
        return forConnect ? new JsonEnvelopes(beforePayload(schema.get()), "}") : new JsonEnvelopes(new byte[0], "");
    }

    private static byte[] beforePayload(byte[] schema) {
        return new JsonBytes()
                .raw("{\"schema\":")
                .raw(schema)
                .raw(",\"payload\":")
                .take();
    }
}
