package io.deltafeed.server.tables;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.Scheduler;
import io.deltafeed.actions.AddFile;
import io.deltafeed.core.Sequence;
import io.deltafeed.log.DeltaTable;
import io.deltafeed.log.Snapshot;
import io.deltafeed.log.SnapshotPin;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a few snapshots open where their last page ended. A snapshot can only be read from its start, so without this
 * each page would read all those before it again. Nothing depends on it: another replica just does that reading.
 */
public final class SnapshotCursors implements AutoCloseable {
    private static final long MAX_PARKED = Math.max(1, Runtime.getRuntime().maxMemory() / (100 << 20));
    private static final Duration MAX_IDLE = Duration.ofSeconds(20);

    private record Place(DeltaTable table, SnapshotPin pin, long index) {}

    private final Cache<Place, Cursor> parked = Caffeine.newBuilder()
            .maximumSize(MAX_PARKED)
            .expireAfterWrite(MAX_IDLE)
            .scheduler(Scheduler.systemScheduler())
            .executor(Runnable::run)
            .<Place, Cursor>evictionListener((place, cursor, cause) -> {
                if (cursor != null) {
                    cursor.close();
                }
            })
            .build();

    /** A cursor whose next file is the one at that index. */
    Cursor open(DeltaTable table, Snapshot snapshot, long index) {
        Cursor cursor = parked.asMap().remove(new Place(table, snapshot.pin(), index));
        return cursor != null
                ? cursor
                : new Cursor(table, snapshot.pin(), snapshot.files().skip(index), index - 1);
    }

    /** A page ends when it has seen the next page's first file, so the cursor will give its last file again. */
    void park(Cursor cursor) {
        cursor.repeats = true;
        if (cursor.last == null
                || parked.asMap().putIfAbsent(new Place(cursor.table, cursor.pin, cursor.index), cursor) != null) {
            cursor.close();
        }
    }

    @Override
    public void close() {
        parked.asMap().keySet().stream()
                .map(parked.asMap()::remove)
                .filter(Objects::nonNull)
                .forEach(Cursor::close);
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
