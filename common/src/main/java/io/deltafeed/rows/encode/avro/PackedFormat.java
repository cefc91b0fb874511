package io.deltafeed.rows.encode.avro;

import io.deltafeed.core.TableName;
import io.deltafeed.rows.EventForm;
import io.deltafeed.rows.encode.Frame;
import io.deltafeed.rows.encode.RowFormat;
import io.deltafeed.rows.encode.json.ConnectSchemas;
import io.deltafeed.rows.encode.json.JsonFormat;
import io.deltafeed.rows.plan.RowShape;
import io.deltafeed.schema.ColumnType.Struct;
import java.util.Arrays;
import org.apache.commons.codec.digest.DigestUtils;

/**
 * Events for a sink that makes objects of them. Pairing sorts and spills bytes, so rows travel as bytes here too, in a form
 * that is quick to write and to read, and that is never stored.
 *
 * <p>An event's value is its old row and then its new row, or, in the flat envelope, the newer row and the columns of that
 * envelope. Each row comes behind its key. All values are in Avro's binary encoding, each as a union with null, and a map is an
 * array of keys and values. {@link ConnectSchemas} gives their types.
 */
public final class PackedFormat implements RowFormat {
    private static final byte[] NOTHING = {};

    private final EventForm form;
    private final JsonFormat json;
    private final ConnectSchemas schemas;
    private final AvroWriters writers;

    public PackedFormat(TableName table, EventForm form) {
        this.form = form;
        this.json = new JsonFormat(table, form);
        this.schemas = new ConnectSchemas(table.toString(), form);
        this.writers = new AvroWriters(form);
    }

    /** It only tells keys apart, and puts them in the order of {@code connect-json}. A digest stands for its schema. */
    @Override
    public ImageWriter key(Struct key, int[] columns) {
        byte[] digest = Arrays.copyOf(DigestUtils.sha256(schemas.key(key)), Long.BYTES);
        ImageWriter payload = json.keyPayload(key, columns);
        return (vectors, row, out) -> payload.write(vectors, row, out.raw(digest));
    }

    @Override
    public ImageWriter row(RowShape shape, int[] keyColumns) {
        AvroWriters.ValueWriter key = writers.record(shape.key(), keyColumns);
        AvroWriters.ValueWriter fields = writers.record(shape.row());
        return (vectors, row, out) -> {
            key.write(vectors, row, out);
            fields.write(vectors, row, out);
        };
    }

    @Override
    public Envelope envelope(RowShape shape) {
        if (form.envelope() == EventForm.Envelope.DEBEZIUM) {
            return (type, stamp) -> Frame.ofBothRows(NOTHING, NOTHING, NOTHING);
        }
        // This refuses a table that has one of the envelope's columns.
        Frame.flat(shape.row());
        return AvroFormat.flat(NOTHING, writers);
    }

    @Override
    public KeyReader keyReader(RowShape shape) {
        throw new UnsupportedOperationException("No topic holds packed keys.");
    }
}
