package io.deltafeed.rows.encode;

import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.JsonLineWriter;
import io.deltafeed.schema.ColumnType.Scalar;
import io.deltafeed.schema.ColumnType.Struct;
import io.deltafeed.schema.Field;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All of an event but its rows. That is the same for each change of one type in a batch, so it is written once and copied.
 *
 * @param between null if the event has only the newer of the change's rows
 * @param cutBytes how much of that one row's end is left off
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record Frame(byte[] start, byte @Nullable [] between, int cutBytes, byte[] end) {
    /** The columns that a flat event has after those of its row. */
    public static final List<Field> FLAT_COLUMNS = List.of(
            Field.named("_change_type", Scalar.STRING),
            Field.named("_commit_version", Scalar.LONG),
            Field.named("_commit_timestamp", Scalar.TIMESTAMP));

    public static Frame ofBothRows(byte[] start, byte[] between, byte[] end) {
        return new Frame(start, between, 0, end);
    }

    public static Frame ofOneRow(byte[] start, int cutBytes, byte[] end) {
        return new Frame(start, null, cutBytes, end);
    }

    /** The columns of a flat event. */
    public static Struct flat(Struct row) {
        for (Field added : FLAT_COLUMNS) {
            if (row.field(added.name()) != null) {
                throw ErrorCode.SCHEMA_REFUSED.error(
                        "The table has a column " + added.name()
                                + ", which the flat envelope adds itself. Leave it out with rows.columns, or use the debezium envelope.");
            }
        }
        return new Struct(
                Stream.concat(row.fields().stream(), FLAT_COLUMNS.stream()).toList());
    }

    /** What it adds to the rows at most. */
    int bytes() {
        return start.length + (between == null ? 0 : between.length) + end.length;
    }

    /** The event, given where the rows before and after start and end. One of them may be empty. */
    public byte[] around(byte[] rows, int before, int after, int rowsEnd) {
        int first = between == null && rowsEnd > after ? after : before;
        byte[] value = new byte
                [start.length + (rowsEnd - first) + (between == null ? -cutBytes : between.length) + end.length];
        int at = append(start, 0, start.length, value, 0);
        if (between == null) {
            at = append(rows, first, rowsEnd - cutBytes, value, at);
        } else {
            at = append(rows, before, after, value, at);
            at = append(between, 0, between.length, value, at);
            at = append(rows, after, rowsEnd, value, at);
        }
        append(end, 0, end.length, value, at);
        return value;
    }

    /** The same event, without a copy of its own. */
    public void writeAround(byte[] rows, int before, int after, int rowsEnd, JsonLineWriter out) throws IOException {
        out.write(start);
        if (between == null) {
            out.write(rows, rowsEnd > after ? after : before, rowsEnd - cutBytes);
        } else {
            out.write(rows, before, after);
            out.write(between);
            out.write(rows, after, rowsEnd);
        }
        out.write(end);
    }

    private static int append(byte[] source, int from, int to, byte[] target, int at) {
        System.arraycopy(source, from, target, at, to - from);
        return at + to - from;
    }
}
