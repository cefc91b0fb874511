package io.deltafeed.publisher.rows;

import io.deltafeed.publisher.table.Cursor;
import io.deltafeed.rows.EventBatch;
import io.deltafeed.rows.pairing.LastRecords;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Records that lead to a cursor. One that has none is the step from the stored cursor to a new one.
 *
 * @param deletions of keys that the topic has and a snapshot lacks
 */
record RowBatch(@Nullable EventBatch events, List<Deletion> deletions, Cursor to) {
    /**
     * A key's last event and its tombstone, in the partition that has the key.
     *
     * @param value null if the key cannot be put into an event
     */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record Deletion(LastRecords.Key key, byte @Nullable [] value) {}

    static RowBatch stepTo(Cursor cursor) {
        return new RowBatch(null, List.of(), cursor);
    }

    boolean isStep() {
        return events == null && deletions.isEmpty();
    }

    void close() {
        if (events != null) {
            events.close();
        }
    }
}
