package io.deltafeed.publisher.rows;

import io.deltafeed.publisher.kafka.TopicInfo;
import io.deltafeed.publisher.table.Coverage;
import io.deltafeed.publisher.table.Cursor;
import io.deltafeed.publisher.table.PublishedTable;
import io.deltafeed.rows.EventBatch;
import io.deltafeed.rows.RowOptions;
import io.deltafeed.rows.RowPosition;
import io.deltafeed.rows.RowStream;
import io.deltafeed.rows.RowStream.OnOutdated;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.OptionalDouble;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The batches that follow a cursor, up to a version. One thread at a time. A keyed snapshot converges:
 *
 * <pre>
 * deletes of outdated keys --> the rows but the last --> (a sweep) --> the last row --> deletes --> later versions
 * </pre>
 *
 * The cursor stays inside the snapshot until its last delete, so whoever takes over sweeps again. The batches end
 * early where the topic is due to heal.
 */
final class BatchSource implements AutoCloseable {
    private final PublishedTable table;
    private final TopicAccess kafka;
    private final TopicInfo topic;
    private final long goal;
    private final boolean isPaced;
    private final ReadyBatches ready;

    /** The position after the last batch that is ready or has been given out. */
    private Cursor cursor;

    private @Nullable RowStream stream;
    private @Nullable Sweep sweep;
    private @Nullable EventBatch lastRow;
    private @Nullable EventBatch snapshotEnd;

    /** Returns at once. */
    BatchSource(PublishedTable table, TopicAccess kafka, TopicInfo topic, Cursor start, long goal, boolean isPaced) {
        this.table = table;
        this.kafka = kafka;
        this.topic = topic;
        this.goal = goal;
        this.isPaced = isPaced;
        this.cursor = start;
        this.ready = new ReadyBatches(table.rows().progressTopic().isPresent());
        if (isConverging() && RowPosition.START.equals(start.position())) {
            sweep = new Sweep(table, kafka, topic, start, Sweep.Scope.OUTDATED_KEYS, null);
        } else {
            openStream();
        }
    }

    /**
     * Null if it {@link #isFinished}, or has no batch within that time.
     *
     * @param isAllCommitted whether each batch that it has given is committed, since only then can a sweep see them
     */
    @Nullable
    RowBatch poll(Duration patience, boolean isAllCommitted) {
        for (boolean goesOn = true; goesOn && ready.isEmpty(); ) {
            if (sweep != null && isAllCommitted) {
                sweep.start();
            }
            goesOn = sweep != null ? takeDeletions(sweep) : stream != null && takeEvents(stream, patience);
        }
        return ready.poll();
    }

    boolean isFinished() {
        return ready.isEmpty() && sweep == null && (stream == null || stream.isFinished());
    }

    /** The time of the commit that the next batch belongs to, once that is known. */
    OptionalLong nextCommitMillis() {
        return stream != null
                ? stream.nextCommitMillis()
                : snapshotEnd != null ? OptionalLong.of(snapshotEnd.commitMillis()) : OptionalLong.empty();
    }

    /** Present while the next batch waits for a sort: about which share of that sort is done. */
    OptionalDouble shareSorted() {
        return sweep != null
                ? OptionalDouble.of(sweep.shareScanned())
                : stream != null ? stream.shareSorted() : OptionalDouble.empty();
    }

    @Override
    public void close() {
        ready.close();
        Stream.of(lastRow, snapshotEnd).filter(Objects::nonNull).forEach(EventBatch::close);
        if (stream != null) {
            stream.close();
        }
        if (sweep != null) {
            sweep.close();
        }
    }

    private boolean isConverging() {
        return cursor.convergence() != null && cursor.convergence().hasOlderRecords() && cursor.nextVersion() <= goal;
    }

    /** A sweep may be long, so nothing is read ahead of one. */
    private void openStream() {
        Long healAt = cursor.healAt();
        long last = isConverging() ? cursor.nextVersion() : healAt != null ? Math.min(healAt, goal) : goal;
        OnOutdated onOutdated = table.heals() && healAt == null ? OnOutdated.END : OnOutdated.GO_ON;
        // With nothing to read, it is the lines that notice a replaced table, and may move the rows to its snapshot.
        stream = cursor.nextVersion() > last
                ? null
                : RowStream.open(table.deltaLog(), options(), cursor.inStream(), last, onOutdated);
    }

    private RowOptions options() {
        RowOptions options = table.rowOptions().withPace(isPaced);
        return table.rows().rejectsTopic().isEmpty()
                ? options
                : options.withRejectsAbove(new RecordSizes(table).safeBytesIn(topic));
    }

    /** Takes the stream's next batch. Returns false if none came in time. */
    private boolean takeEvents(RowStream open, Duration patience) {
        EventBatch events = open.poll(patience);
        if (events == null) {
            return false;
        } else if (isConverging() && events.endsSnapshot()) {
            lastRow = events;
        } else if (isConverging() && events.size() == 0) {
            snapshotEnd = events;
            // The sweep would delete the key of a row that has not been sent.
            ready.release();
            open.close();
            stream = null;
            sweep = new Sweep(
                    table,
                    kafka,
                    topic,
                    cursor,
                    Sweep.Scope.ALL_KEYS,
                    lastRow == null ? null : lastRow.event(0).key());
        } else {
            add(events);
        }
        return true;
    }

    /** Returns whether the sweep had news. */
    private boolean takeDeletions(Sweep open) {
        List<RowBatch.Deletion> deletions = open.poll();
        if (deletions == null) {
            return false;
        }
        if (lastRow != null) {
            if (!deletions.isEmpty()) {
                lastRow.leaveSnapshotOpen();
            }
            add(lastRow);
            lastRow = null;
        }
        if (!deletions.isEmpty()) {
            Cursor from = cursor;
            cursor = cursor.afterDeleting(deletions.size());
            ready.add(RowBatch.of(open.version(), deletions, cursor), from);
            return true;
        }
        open.close();
        sweep = null;
        if (snapshotEnd != null) {
            add(snapshotEnd);
            snapshotEnd = null;
        }
        openStream();
        return true;
    }

    private void add(EventBatch events) {
        Cursor from = cursor;
        cursor = cursor.at(events.end());
        if (events.outdatesCopies()) {
            cursor = cursor.after(Coverage.SCHEMA_CHANGED);
            cursor = table.heals() && cursor.healAt() == null ? cursor.withHealAt(events.version()) : cursor;
        }
        ready.add(RowBatch.of(events, cursor), from);
    }
}
