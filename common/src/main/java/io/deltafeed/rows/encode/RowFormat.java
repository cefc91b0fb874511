package io.deltafeed.rows.encode;

import io.deltafeed.core.JsonBytes;
import io.deltafeed.rows.plan.RowShape;
import io.deltafeed.rows.read.Vector;
import io.deltafeed.schema.ColumnType.Struct;
import java.util.function.IntFunction;

/** A way to write one table's keys, rows and events as bytes. What it returns serves one schema, on any thread. */
public interface RowFormat {
    /** {@code columns} says where each field of the key is among a batch's columns. */
    ImageWriter key(Struct key, int[] columns);

    /** The row's fields are the first of a batch's columns. */
    ImageWriter row(Struct row);

    Envelope envelope(RowShape shape);

    /** Whether a key's bytes change when its column is widened, even where its digits do not. */
    boolean keysCarryTypes();

    /** Equal rows must give equal bytes, since pairing compares them. */
    @FunctionalInterface
    interface ImageWriter {
        void write(Vector.Structs columns, int row, JsonBytes out);
    }

    /** Puts changes into events. */
    @FunctionalInterface
    interface Envelope {
        /** Gives the value of each change's event, by the change's index. */
        IntFunction<byte[]> values(Changes changes, long version, long commitMillis, long readMillis);
    }
}
