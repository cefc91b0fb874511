package io.deltafeed.rows;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.Sequence;
import io.deltafeed.log.Bound;
import io.deltafeed.log.DeltaTable;
import io.deltafeed.log.Start;
import io.deltafeed.rows.stages.FollowingStream;
import io.deltafeed.rows.stages.Pipeline;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A table's events, in batches. The work runs in the background, under the scheduler and the memory budget of the table's
 * {@link DeltaTables}, and pauses while the sink is behind. One thread takes the batches, and any may close the stream.
 *
 * <p>A failure comes after all the batches before it, and ends the stream. Every stream fails with {@code TABLE_REPLACED}
 * unless its position is in this very table.
 */
public interface RowStream extends AutoCloseable {

    /** What a stream does at a version that {@link EventBatch#outdatesCopies}. */
    enum OnOutdated {
        GO_ON,
        /** With keys, it fails before that version with {@code POSITION_UNSAFE}. */
        STOP,
        /** It ends after that version, so that no later schema reaches a registry before the sink's snapshot does. */
        END
    }

    /**
     * Gives batches for ever. It waits for commits, retries transient faults, and stops before a copy would go wrong. The
     * first batch has no events, and ends at the start that was found, so that the sink stores that too.
     */
    static RowStream follow(DeltaTable table, RowOptions options, Start start) {
        return follow(table, options, () -> StreamPosition.find(table, options, start));
    }

    /** Follows from a position that is asked for in the background, once the table has answered, and again after a transient fault. */
    static RowStream follow(DeltaTable table, RowOptions options, Supplier<StreamPosition> start) {
        return new FollowingStream(table, options, start, Optional.empty());
    }

    /** Follows from a stored cursor. It fails at once if the cursor's rows had other keys, columns or another policy. */
    static RowStream follow(DeltaTable table, RowOptions options, RowCursor stored) {
        return follow(table, options, stored, Optional.empty());
    }

    /** Follows until an end, which may be a version or a time that is still to come. */
    static RowStream follow(DeltaTable table, RowOptions options, RowCursor stored, Optional<Bound> end) {
        StreamPosition position = stored.positionUnder(options);
        return new FollowingStream(table, options, () -> position, end);
    }

    /** Reads up to a version that exists. It returns at once, and retries nothing. */
    static RowStream open(DeltaTable table, RowOptions options, StreamPosition from, long lastVersion) {
        return open(table, options, from, lastVersion, OnOutdated.GO_ON);
    }

    /** As {@link #open}, for a sink that keeps a copy and cannot heal it. */
    static RowStream openForCopy(DeltaTable table, RowOptions options, StreamPosition from, long lastVersion) {
        return open(table, options, from, lastVersion, OnOutdated.STOP);
    }

    static RowStream open(
            DeltaTable table, RowOptions options, StreamPosition from, long lastVersion, OnOutdated onOutdated) {
        return new Pipeline(table, options, from, lastVersion, onOutdated);
    }

    /** The next batch, or null if the stream {@link #isFinished} or has none within that time. */
    @Nullable
    EventBatch poll(Duration timeout);

    /**
     * Sets the one action that runs now, and whenever {@link #poll} may have something new to give or to throw. So one thread
     * can serve many streams. The action must not block.
     */
    void whenReady(Runnable action);

    /** Whether every batch has been taken. */
    boolean isFinished();

    /** The version up to which the stream is reading now, or -1 while it waits. */
    long lastVersion();

    /** The time of the commit that the next batch belongs to, once that is known. */
    OptionalLong nextCommitMillis();

    /** Present while the next events wait for a sort: about which share of that sort is done. */
    default OptionalDouble shareSorted() {
        return OptionalDouble.empty();
    }

    /** The transient fault that a following stream is retrying, if there is one. */
    default Optional<DeltafeedException> retrying() {
        return Optional.empty();
    }

    /** Waits for the next batch. Null if the stream is finished or closed. */
    default @Nullable EventBatch take() {
        EventBatch batch = null;
        while (batch == null && !isFinished()) {
            batch = poll(Duration.ofDays(1));
        }
        return batch;
    }

    /** The events one by one. Closing the sequence closes the stream. */
    default Sequence<RowEvent> events() {
        return Sequence.<EventBatch>from(this::take, this::close).flatMap(EventBatch::events);
    }

    /** Batches that have been taken stay valid, and must still be closed. */
    @Override
    void close();
}
