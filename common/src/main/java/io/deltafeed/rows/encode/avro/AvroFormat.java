package io.deltafeed.rows.encode.avro;

import io.deltafeed.core.JsonBytes;
import io.deltafeed.core.TableName;
import io.deltafeed.registry.SchemaIds;
import io.deltafeed.registry.WireFormat;
import io.deltafeed.rows.EventForm;
import io.deltafeed.rows.encode.Frame;
import io.deltafeed.rows.encode.RowFormat;
import io.deltafeed.rows.encode.SourceFields;
import io.deltafeed.rows.plan.RowShape;
import io.deltafeed.schema.ColumnType.Scalar;
import io.deltafeed.schema.ColumnType.Struct;
import io.deltafeed.vector.Vector;
import java.util.List;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** Events as Avro. Binding a schema asks the registry for its id. */
public final class AvroFormat implements RowFormat {
    private final TableName table;
    private final EventForm form;
    private final SchemaIds ids;
    private final AvroSchemas schemas;
    private final AvroWriters writers;

    public AvroFormat(TableName table, EventForm form, SchemaIds ids) {
        this.table = table;
        this.form = form;
        this.ids = ids;
        this.schemas = new AvroSchemas(table, form);
        this.writers = new AvroWriters(form);
    }

    @Override
    public ImageWriter key(Struct key, int[] columns) {
        byte[] header = header(SchemaIds.Role.KEY, schemas.key(key));
        AvroWriters.ValueWriter fields = writers.record(key, columns);
        return (vectors, row, out) -> fields.write(vectors, row, out.raw(header));
    }

    @Override
    public ImageWriter row(RowShape shape, int[] keyColumns) {
        return writers.record(shape.row())::write;
    }

    @Override
    public Envelope envelope(RowShape shape) {
        return form.envelope() == EventForm.Envelope.FLAT
                ? flat(header(SchemaIds.Role.VALUE, schemas.value(Frame.flat(shape.row()))), writers)
                : debezium(shape);
    }

    @Override
    public KeyReader keyReader(RowShape shape) {
        return new AvroKeys(shape, schemas, ids);
    }

    private Envelope debezium(RowShape shape) {
        byte[] header = header(SchemaIds.Role.VALUE, schemas.envelope(shape.row()));
        SourceFields source = new SourceFields(table, shape.isKeyed());
        return (type, stamp) -> {
            JsonBytes end = new JsonBytes();
            List<@Nullable Object> values = source.values(type, stamp);
            for (int i = 0; i < values.size(); i++) {
                Object value = values.get(i);
                if (SourceFields.ENTRIES.get(i).isOptional()) {
                    end.raw(branch(value != null));
                }
                if (value instanceof Long number) {
                    AvroWriters.number(number, end);
                } else if (value != null) {
                    AvroWriters.string(value.toString(), end);
                }
            }
            AvroWriters.string(type.operation(), end);
            AvroWriters.number(stamp.readMillis(), end);
            return Frame.ofBothRows(
                    new JsonBytes().raw(header).raw(branch(type.hasBefore())).take(),
                    new JsonBytes().raw(branch(type.hasAfter())).take(),
                    end.take());
        };
    }

    static Envelope flat(byte[] header, AvroWriters writers) {
        AvroWriters.ValueWriter timestamps = writers.of(Scalar.TIMESTAMP);
        return (type, stamp) -> {
            JsonBytes end = new JsonBytes();
            AvroWriters.string(type.flatText(), end.raw(AvroWriters.PRESENT));
            AvroWriters.number(stamp.version(), end.raw(AvroWriters.PRESENT));
            timestamps.write(
                    new Vector.Longs(null, new long[] {stamp.commitMillis() * 1000}), 0, end.raw(AvroWriters.PRESENT));
            return Frame.ofOneRow(header, 0, end.take());
        };
    }

    private byte[] header(SchemaIds.Role role, Schema schema) {
        return WireFormat.header(ids.idOf(role, schema.toString()));
    }

    private static char branch(boolean isPresent) {
        return isPresent ? AvroWriters.PRESENT : AvroWriters.NULL;
    }
}
