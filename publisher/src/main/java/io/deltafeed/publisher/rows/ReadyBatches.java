package io.deltafeed.publisher.rows;

import io.deltafeed.publisher.table.Cursor;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * The batches that are ready to be sent. Where a version's end is announced, that must be in the transaction of its last
 * record. So the latest record waits here, until another follows or the version's end joins it.
 */
final class ReadyBatches implements AutoCloseable {
    private final boolean joinsEnds;
    private final Deque<RowBatch> ready = new ArrayDeque<>();
    private @Nullable RowBatch latest;

    ReadyBatches(boolean joinsEnds) {
        this.joinsEnds = joinsEnds;
    }

    /** @param from the cursor before the batch */
    void add(RowBatch batch, Cursor from) {
        if (joinsEnds && batch.end() > 0) {
            release();
            if (batch.end() > 1) {
                ready.add(batch.before(batch.end() - 1, from));
            }
            latest = batch.cutLast();
        } else if (latest != null) {
            ready.add(latest.leadingTo(batch.to()));
            latest = null;
            batch.close();
        } else {
            ready.add(batch);
        }
    }

    /** Lets the record that waits go. */
    void release() {
        if (latest != null) {
            ready.add(latest);
            latest = null;
        }
    }

    boolean isEmpty() {
        return ready.isEmpty();
    }

    @Nullable
    RowBatch poll() {
        return ready.poll();
    }

    @Override
    public void close() {
        release();
        ready.forEach(RowBatch::close);
        ready.clear();
    }
}
