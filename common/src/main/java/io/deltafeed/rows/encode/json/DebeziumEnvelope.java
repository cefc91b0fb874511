package io.deltafeed.rows.encode.json;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.deltafeed.core.JsonBytes;
import io.deltafeed.core.TableName;
import io.deltafeed.rows.encode.Changes;
import io.deltafeed.rows.encode.RowFormat;
import io.deltafeed.rows.plan.ChangeType;
import java.util.EnumMap;
import java.util.Map;
import java.util.function.IntFunction;

/** Debezium's envelope. All of an event but its rows is the same for a whole batch, so it is written once and copied. */
final class DebeziumEnvelope implements RowFormat.Envelope {
    private static final byte[] AFTER = ",\"after\":".getBytes(US_ASCII);
    private static final byte[] NO_BEFORE = "null,\"after\":".getBytes(US_ASCII);
    private static final byte[] NO_AFTER = ",\"after\":null".getBytes(US_ASCII);

    private final TableName table;
    private final boolean isKeyed;
    private final byte[] start;
    private final String wrapperEnd;

    /** The wrapper is the text around the envelope. */
    DebeziumEnvelope(TableName table, boolean isKeyed, byte[] wrapperStart, String wrapperEnd) {
        this.table = table;
        this.isKeyed = isKeyed;
        this.start = new JsonBytes().raw(wrapperStart).raw("{\"before\":").take();
        this.wrapperEnd = wrapperEnd;
    }

    @Override
    public IntFunction<byte[]> values(Changes changes, long version, long commitMillis, long readMillis) {
        Map<ChangeType, byte[]> endings = new EnumMap<>(ChangeType.class);
        return change -> {
            ChangeType type = changes.type(change);
            byte[] ending = endings.get(type);
            if (ending == null) {
                ending = ending(type, version, commitMillis, readMillis);
                endings.put(type, ending);
            }
            return value(changes, change, ending);
        };
    }

    private byte[] value(Changes changes, int change, byte[] ending) {
        ChangeType type = changes.type(change);
        byte[] between = !type.hasBefore() ? NO_BEFORE : type.hasAfter() ? AFTER : NO_AFTER;
        int before = changes.beforeStart(change);
        int after = changes.afterStart(change);
        int end = changes.end(change);
        byte[] value = new byte[start.length + (end - before) + between.length + ending.length];
        int at = append(start, 0, start.length, value, 0);
        at = append(changes.bytes(), before, after, value, at);
        at = append(between, 0, between.length, value, at);
        at = append(changes.bytes(), after, end, value, at);
        append(ending, 0, ending.length, value, at);
        return value;
    }

    private static int append(byte[] source, int from, int to, byte[] target, int at) {
        System.arraycopy(source, from, target, at, to - from);
        return at + to - from;
    }

    private byte[] ending(ChangeType type, long version, long commitMillis, long readMillis) {
        char op = switch (type) {
            case INSERT, UPDATE_POSTIMAGE -> 'c';
            case DELETE, UPDATE_PREIMAGE -> 'd';
            case UPDATE -> 'u';
            case SNAPSHOT -> 'r';
        };
        JsonBytes out =
                new JsonBytes().raw(",\"op\":\"").raw(op).raw("\",\"ts_ms\":").number(readMillis);
        out.raw(",\"source\":{\"connector\":\"deltafeed\",\"table\":").string(table.toString());
        out.raw(",\"version\":").number(version).raw(",\"ts_ms\":").number(commitMillis);
        if (!isKeyed && type != ChangeType.SNAPSHOT) {
            out.raw(",\"change_type\":").string(type.text());
        }
        return out.raw("}}").raw(wrapperEnd).take();
    }
}
