package io.deltafeed.rows.encode;

import io.deltafeed.core.JsonBytes;
import io.deltafeed.rows.plan.ChangeType;
import io.deltafeed.rows.plan.RowShape;
import io.deltafeed.schema.ColumnType.Struct;
import io.deltafeed.vector.Vector;
import org.jspecify.annotations.Nullable;

/** A way to write one table's keys, rows and events as bytes. What it returns serves one schema, on any thread.
 * The shapes that it takes are {@link RowShape#masked}. A format may wait for a schema registry while it binds one. */
public interface RowFormat {
    /** {@code columns} says where each field of the key is among a batch's columns. */
    ImageWriter key(Struct key, int[] columns);

    /** The row's fields are the first of a batch's columns. {@code keyColumns} is as for {@link #key}. */
    ImageWriter row(RowShape shape, int[] keyColumns);

    Envelope envelope(RowShape shape);

    KeyReader keyReader(RowShape shape);

    /** Equal rows must give equal bytes, since pairing compares them. */
    @FunctionalInterface
    interface ImageWriter {
        void write(Vector.Structs columns, int row, JsonBytes out);
    }

    /** Puts changes into events. */
    @FunctionalInterface
    interface Envelope {
        Frame frame(ChangeType type, Stamp stamp);
    }

    /** Understands keys that are in a topic already, which earlier settings or an earlier schema may have written. */
    interface KeyReader {
        /** Whether a row could have this key now. */
        boolean isCurrent(byte[] key);

        /** The image of a row that has only the key's columns, or null if the row's schema cannot hold them. */
        byte @Nullable [] rowOf(byte[] key);
    }
}
