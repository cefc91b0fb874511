package io.deltafeed.publisher.rows;

import io.deltafeed.publisher.table.Checkpoint;
import io.deltafeed.publisher.table.Cursor;
import io.deltafeed.publisher.table.PublishedTable;
import io.deltafeed.runtime.Lane;
import io.deltafeed.runtime.Workload;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Readers whose task has closed. After a failed transaction or a rebalance the same process usually gets the task back,
 * and then finds its work here. Thread-safe.
 */
final class ParkedReaders implements AutoCloseable {
    private static final Duration KEPT_FOR = Duration.ofMinutes(1);

    private record Parked(RowReader reader) {}

    private final Map<String, Parked> byTable = new ConcurrentHashMap<>();

    @SuppressWarnings("ReferenceEquality") // The same reader may have been claimed and parked again since.
    void park(RowReader reader) {
        String table = reader.table().name();
        Parked parked = new Parked(reader);
        Parked replaced = byTable.put(table, parked);
        if (replaced != null) {
            replaced.reader().close();
        }
        Lane lane = reader.table().deltaLog().lane();
        lane.after(
                KEPT_FOR,
                () -> lane.computing(Workload.SMALL)
                        .execute(() -> byTable.computeIfPresent(table, (name, now) -> {
                            if (now != parked) {
                                return now;
                            }
                            reader.close();
                            return null;
                        })));
    }

    /** The table's reader, if one is parked that can go on from that cursor under that checkpoint's origin. */
    @SuppressWarnings("ReferenceEquality") // A table whose settings have not changed is the same object.
    @Nullable
    RowReader claim(PublishedTable table, @Nullable Cursor stored, Checkpoint checkpoint) {
        Parked parked = byTable.remove(table.name());
        if (parked == null) {
            return null;
        }
        RowReader reader = parked.reader();
        if (reader.table() == table
                && reader.checkpoint().rows().equals(checkpoint.rows())
                && reader.resumeAt(stored)) {
            return reader;
        }
        reader.close();
        return null;
    }

    @Override
    public void close() {
        List.copyOf(byTable.keySet()).stream()
                .map(byTable::remove)
                .filter(Objects::nonNull)
                .forEach(parked -> parked.reader().close());
    }
}
