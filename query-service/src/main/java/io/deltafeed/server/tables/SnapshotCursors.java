package io.deltafeed.server.tables;

import io.deltafeed.actions.AddFile;
import io.deltafeed.core.Sequence;
import io.deltafeed.log.DeltaTable;
import io.deltafeed.log.Snapshot;
import io.deltafeed.log.SnapshotPin;
import io.deltafeed.runtime.HeapPlan;
import io.deltafeed.runtime.Parking;
import io.deltafeed.server.limits.RequestMemory;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Snapshots that stay open between pages. One can only be read from its start, so each page would read all before it. */
public final class SnapshotCursors implements AutoCloseable {
    static final Duration PARKED_FOR = Duration.ofSeconds(20);

    private record Place(DeltaTable table, SnapshotPin pin, long index) {}

    private final Parking<Place, Cursor> parked =
            new Parking<>(HeapPlan.MAX_PARKED_SNAPSHOTS, PARKED_FOR, Cursor::close);
    private final RequestMemory memory;

    public SnapshotCursors(RequestMemory memory) {
        this.memory = memory;
    }

    /** A cursor whose next file is the one at that index. */
    Cursor open(DeltaTable table, Snapshot snapshot, long index) {
        Cursor cursor = parked.take(new Place(table, snapshot.pin(), index));
        if (cursor == null) {
            return new Cursor(table, snapshot, index);
        }
        // The request that takes it has reserved for it.
        cursor.releaseMemory();
        return cursor;
    }

    /** A page ends when it has seen the next page's first file, so the cursor will give its last file again. */
    void park(Cursor cursor) {
        cursor.repeats = true;
        if (cursor.last == null || !memory.tryHold(release -> cursor.release = release, cursor.bytes)) {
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
        private final long bytes;
        private final Sequence<AddFile> files;
        private long index;
        private @Nullable AddFile last;
        private boolean repeats;

        private Runnable release = () -> {};

        private Cursor(DeltaTable table, Snapshot snapshot, long firstIndex) {
            this.table = table;
            this.pin = snapshot.pin();
            this.bytes = RequestMemory.snapshotBytes(snapshot.verify());
            this.files = snapshot.files().skip(firstIndex);
            this.index = firstIndex - 1;
        }

        private void releaseMemory() {
            release.run();
            release = () -> {};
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
            releaseMemory();
            files.close();
        }
    }
}
