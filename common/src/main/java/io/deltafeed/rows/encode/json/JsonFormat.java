package io.deltafeed.rows.encode.json;

import io.deltafeed.core.JsonBytes;
import io.deltafeed.core.TableName;
import io.deltafeed.rows.encode.RowFormat;
import io.deltafeed.rows.plan.RowShape;
import io.deltafeed.schema.ColumnType.Struct;

/** Events as JSON: plain, or each with the schema that Kafka Connect's {@code JsonConverter} needs. */
public final class JsonFormat implements RowFormat {
    private final TableName table;
    private final boolean forConnect;
    private final ValueWriters writers;

    private JsonFormat(TableName table, boolean forConnect) {
        this.table = table;
        this.forConnect = forConnect;
        this.writers = new ValueWriters(forConnect ? ValueForm.CONNECT : ValueForm.PLAIN);
    }

    public static RowFormat plain(TableName table) {
        return new JsonFormat(table, false);
    }

    public static RowFormat connect(TableName table) {
        return new JsonFormat(table, true);
    }

    @Override
    public ImageWriter key(Struct key, int[] columns) {
        ValueWriters.ValueWriter payload = writers.object(key, columns);
        if (!forConnect) {
            return payload::write;
        }
        byte[] start = beforePayload(ConnectSchemas.key(table.toString(), key));
        return (vectors, row, out) -> {
            payload.write(vectors, row, out.raw(start));
            out.raw('}');
        };
    }

    @Override
    public ImageWriter row(Struct row) {
        return writers.of(row)::write;
    }

    @Override
    public Envelope envelope(RowShape shape) {
        return forConnect
                ? new DebeziumEnvelope(
                        table,
                        shape.isKeyed(),
                        beforePayload(ConnectSchemas.envelope(table.toString(), shape.row())),
                        "}")
                : new DebeziumEnvelope(table, shape.isKeyed(), new byte[0], "");
    }

    @Override
    public boolean keysCarryTypes() {
        return forConnect;
    }

    private static byte[] beforePayload(byte[] schema) {
        return new JsonBytes()
                .raw("{\"schema\":")
                .raw(schema)
                .raw(",\"payload\":")
                .take();
    }
}
