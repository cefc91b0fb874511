package io.deltafeed.connect;

import io.deltafeed.connect.Conversion.NotFinite;
import io.deltafeed.connect.ValueReaders.StructReader;
import io.deltafeed.rows.EventBatch;
import io.deltafeed.rows.EventForm;
import io.deltafeed.rows.RowEvent;
import io.deltafeed.rows.RowOptions;
import io.deltafeed.rows.encode.Frame;
import io.deltafeed.rows.encode.SourceFields;
import io.deltafeed.rows.encode.Stamp;
import io.deltafeed.rows.encode.json.ConnectSchemas;
import io.deltafeed.rows.plan.ChangeType;
import io.deltafeed.rows.plan.RowShape;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/** Makes one table's packed events into structs, with the schemas of {@code connect-json}. One thread at a time. */
final class EventStructs {
    private static final int BYTES_PER_VALUE = 40;

    /** The schemas and readers of one shape. */
    private record Layout(StructReader key, Schema value, StructReader row) {}

    /** What the events of one type in a batch have in common. Their {@code source} is null in the flat envelope. */
    private record Mould(Layout layout, @Nullable Struct source) {}

    private final RowOptions options;
    private final Conversion conversion;
    private final ValueReaders.Input in = new ValueReaders.Input();
    private final Map<RowShape, Layout> layouts = new HashMap<>();
    private final Map<ChangeType, Mould> moulds = new EnumMap<>(ChangeType.class);
    private @Nullable Stamp stamp;

    EventStructs(RowOptions options, Conversion conversion) {
this.options = options;
this.conversion = conversion;
    }

    /** Fails with {@code FORMAT_CANNOT_CARRY} at a number that must not be sent. */
    Event read(EventBatch batch, int index) {
        if (!batch.stamp().equals(stamp)) {
            stamp = batch.stamp();
            moulds.clear();
        }
        ChangeType type = batch.typeOf(index);
        Mould mould = moulds.get(type);
        if (mould == null) {
            mould = mouldOf(batch.shapeOf(type).masked(), type, batch.stamp());
            moulds.put(type, mould);
        }
        RowEvent packed = batch.event(index);
        in.reset(packed.value());
        try {
            Struct key = mould.layout().key().read(in);
            Struct row = mould.layout().row().read(in);
            Struct value = mould.source() == null ? row : envelope(mould, type, row, batch.stamp());
            return new Event(
                    packed.key() == null ? null : key,
                    value,
                    packed.endsKey(),
                    batch.version(),
                    2L * packed.value().length + (long) BYTES_PER_VALUE * in.values());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private Struct envelope(Mould mould, ChangeType type, Struct firstRow, Stamp origin) throws IOException {
        Struct envelope = new Struct(mould.layout().value()).put(type.hasBefore() ? "before" : "after", firstRow);
        if (type == ChangeType.UPDATE) {
            // The new row comes behind its key too, which is the same.
            mould.layout().key().read(in);
            envelope.put("after", mould.layout().row().read(in));
        }
        return envelope.put("op", type.operation())
                .put("ts_ms", origin.readMillis())
                .put("source", mould.source());
    }

    private Mould mouldOf(RowShape shape, ChangeType type, Stamp origin) {
        // A version has two shapes at most, and those of earlier versions seldom come again.
        if (layouts.size() > 2) {
            layouts.clear();
        }
        Layout layout = layouts.computeIfAbsent(shape, this::layoutOf);
        if (isFlat()) {
            return new Mould(layout, null);
        }
        Struct source = new Struct(layout.value().field("source").schema());
        List<@Nullable Object> values = new SourceFields(options.table(), shape.isKeyed()).values(type, origin);
        source.schema().fields().forEach(field -> source.put(field, values.get(field.index())));
        return new Mould(layout, source);
    }

    private Layout layoutOf(RowShape shape) {
        ConnectSchemas schemas = new ConnectSchemas(options.table().toString(), options.form());
        StructSchemas structs = new StructSchemas(conversion.needsAvroNames());
NotFinite notFinite = conversion.notFinite();
Schema value = structs.parse(isFlat() ? schemas.flat(Frame.flat(shape.row())) : schemas.envelope(shape.row()));
        // As null, different keys would become one.
        NotFinite inKeys = notFinite == NotFinite.NULL ? NotFinite.STOP : notFinite;
        return new Layout(
                new ValueReaders(inKeys).ofRow(structs.parse(schemas.key(shape.key()))),
                value,
                new ValueReaders(notFinite)
                        .ofRow(isFlat() ? value : value.field("after").schema()));
    }

    private boolean isFlat() {
        return options.form().envelope() == EventForm.Envelope.FLAT;
    }
}
