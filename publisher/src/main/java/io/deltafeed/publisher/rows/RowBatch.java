package io.deltafeed.publisher.rows;

import io.deltafeed.publisher.table.Cursor;
import io.deltafeed.rows.EventBatch;
import io.deltafeed.rows.RowPosition;
import io.deltafeed.rows.pairing.LastRecords;
import io.deltafeed.rows.plan.RowShape;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Records that lead to a cursor.
 *
 * @param deletions of keys that the topic has and a snapshot lacks
 * @param start the index of the first event or deletion that belongs to this batch
 * @param end the index after the last one
 */
record RowBatch(Kind kind, @Nullable EventBatch events, List<Deletion> deletions, int start, int end, Cursor to) {
    sealed interface Kind {}

    /** The step from the stored cursor to a new one, without records. */
    record Step() implements Kind {}

    /** The news that the table had nothing after the cursor when storage was asked. */
    record Heartbeat(long askedMillis) implements Kind {}

    /** Some of the records of the cursor's version, or none if the batch only ends it. */
    record OfVersion(long commitMillis, RowShape shape) implements Kind {}

    /**
     * A key's last event and its tombstone, in the partition that has the key.
     *
     * @param value null if the key cannot be put into an event
     */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record Deletion(LastRecords.Key key, byte @Nullable [] value) {}

    static RowBatch of(EventBatch events, Cursor to) {
        return new RowBatch(
                new OfVersion(events.commitMillis(), events.shape()), events, List.of(), 0, events.size(), to);
    }

    static RowBatch of(OfVersion version, List<Deletion> deletions, Cursor to) {
        return new RowBatch(version, null, deletions, 0, deletions.size(), to);
    }

    static RowBatch withoutRecords(Kind kind, Cursor to) {
        return new RowBatch(kind, null, List.of(), 0, 0, to);
    }

    boolean isStep() {
        return kind instanceof Step;
    }

    long version() {
        return to.anchor().version();
    }

    /** About which share of the cursor's next version is sent with this batch. */
    double shareSent() {
        if (to.position() == null || to.position().equals(RowPosition.START)) {
            return 0;
        }
        return events != null ? events.shareSentWith(end) : deletions.isEmpty() ? 0 : 1;
    }

    /**
     * The part before that index, which must not be empty.
     *
     * @param from the cursor before this batch
     */
    RowBatch before(int index, Cursor from) {
        Cursor reached = events == null ? from.afterDeleting(index - start) : from.at(events.positionAfter(index - 1));
        return new RowBatch(kind, events, deletions, start, index, reached);
    }

    /** The part from that index on. */
    RowBatch from(int index) {
        return new RowBatch(kind, events, deletions, index, end, to);
    }

    /** Takes the last record out of the events or deletions, into a batch that holds none of the stream's memory. */
    RowBatch cutLast() {
        return events == null ? from(end - 1) : new RowBatch(kind, events.cutLast(), deletions, 0, 1, to);
    }

    RowBatch leadingTo(Cursor further) {
        return new RowBatch(kind, events, deletions, start, end, further);
    }

    /** The parts of a batch share its events, which the last part closes. */
    void close() {
        if (events != null && end == events.size()) {
            events.close();
        }
    }
}
