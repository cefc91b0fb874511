package io.deltafeed.server.tables;

import io.deltafeed.actions.AddFile;
import io.deltafeed.core.Sequence;
import io.deltafeed.log.DeltaTable;
import io.deltafeed.log.Snapshot;
import io.deltafeed.log.SnapshotPin;
import org.jspecify.annotations.Nullable;

/** Snapshots that stay open between pages. One can only be read from its start, so each page would read all before it. */
public final class SnapshotCursors implements AutoCloseable {
    private static final long HEAP_BYTES_PER_CURSOR = 100 << 20;

    private record Place(DeltaTable table, SnapshotPin pin, long index) {}

    private final Parking<Place, Cursor> parked =
            new Parking<>(Runtime.getRuntime().maxMemory() / HEAP_BYTES_PER_CURSOR, Cursor::close);

    /** A cursor whose next file is the one at that index. */
    Cursor open(DeltaTable table, Snapshot snapshot, long index) {
        Cursor cursor = parked.take(new Place(table, snapshot.pin(), index));
        return cursor != null
                ? cursor
                : new Cursor(table, snapshot.pin(), snapshot.files().skip(index), index - 1);
    }

    /** A page ends when it has seen the next page's first file, so the cursor will give its last file again. */
    void park(Cursor cursor) {
        cursor.repeats = true;
        if (cursor.last == null) {
            cursor.close();
        } else {
            parked.park(new Place(cursor.table, cursor.pin, cursor.index), cursor);
        }
    }

    @Override
    public void close() {
        parked.close();
    }

    static final class Cursor implements Sequence<AddFile> {
        private final DeltaTable table;
        private final SnapshotPin pin;
        private final Sequence<AddFile> files;
        private long index;
        private @Nullable AddFile last;
        private boolean repeats;

        private Cursor(DeltaTable table, SnapshotPin pin, Sequence<AddFile> files, long index) {
            this.table = table;
            this.pin = pin;
            this.files = files;
            this.index = index;
        }

        SnapshotPin pin() {
            return pin;
        }

        /** That of the file last given. */
        long index() {
            return index;
        }

        @Override
        public @Nullable AddFile next() {
            if (!repeats) {
                // Cleared first, so that a cursor that has failed is not parked.
                last = null;
                last = files.next();
                index++;
            }
            repeats = false;
            return last;
        }

        @Override
        public void close() {
            files.close();
        }
    }
}
