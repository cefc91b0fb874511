package io.deltafeed.rows;

import io.deltafeed.core.JsonBytes;
import java.time.InstantSource;
import java.util.EnumMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Puts one version's rows into Debezium's envelope. */
final class Envelope {
    private final JsonBytes out = new JsonBytes();
    private final InstantSource clock;
    private final byte[] start;
    private final byte[] end;
    private final Map<ChangeType, byte[]> endsWithoutKey = new EnumMap<>(ChangeType.class);

    Envelope(RowShape shape, long version, long commitMillis, InstantSource clock) {
        this.clock = clock;
        RowShape.Wrapper wrapper = shape.valueWrapper();
        this.start = out.raw(wrapper.start()).raw("{\"before\":").take();
        out.raw(",\"source\":{\"connector\":\"deltafeed\",\"table\":")
                .string(shape.table().toString());
        byte[] source = out.raw(",\"version\":")
                .number(version)
                .raw(",\"ts_ms\":")
                .number(commitMillis)
                .take();
        this.end = out.raw(source).raw("}}").raw(wrapper.end()).take();
        for (ChangeType type : ChangeType.values()) {
            out.raw(source).raw(",\"change_type\":").string(type.text);
            endsWithoutKey.put(type, out.raw("}}").raw(wrapper.end()).take());
        }
        endsWithoutKey.remove(ChangeType.SNAPSHOT);
    }

    /** A row that was not paired. */
    byte[] of(PartRows.Row row) {
        byte[] ending = row.key() == null ? endsWithoutKey.getOrDefault(row.type(), end) : end;
        return row.type().isAfter
                ? write(null, row.json(), row.type() == ChangeType.SNAPSHOT ? 'r' : 'c', ending)
                : write(row.json(), null, 'd', ending);
    }

    byte[] of(byte @Nullable [] before, byte @Nullable [] after) {
        return write(before, after, before == null ? 'c' : after == null ? 'd' : 'u', end);
    }

    private byte[] write(byte @Nullable [] before, byte @Nullable [] after, char op, byte[] ending) {
        out.raw(start);
        image(before).raw(",\"after\":");
        image(after).raw(",\"op\":\"").raw(op).raw("\",\"ts_ms\":");
        return out.number(clock.millis()).raw(ending).take();
    }

    private JsonBytes image(byte @Nullable [] row) {
        return row == null ? out.nullValue() : out.raw(row);
    }
}
