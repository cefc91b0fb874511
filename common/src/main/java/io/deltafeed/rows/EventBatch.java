package io.deltafeed.rows;

import static java.util.Objects.requireNonNull;

import io.deltafeed.core.JsonLineWriter;
import io.deltafeed.core.Sequence;
import io.deltafeed.rows.encode.Changes;
import io.deltafeed.rows.encode.Frame;
import io.deltafeed.rows.encode.Stamp;
import io.deltafeed.rows.encode.Stamp.InSnapshot;
import io.deltafeed.rows.plan.ChangeType;
import io.deltafeed.rows.stages.PlannedVersion;
import java.io.IOException;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Consecutive events of one version, or none if the batch only ends a version. Each event is put into its envelope when
 * it is asked for. Close the batch once it is delivered: the stream stops while too many are open. One thread at a time.
 */
public final class EventBatch implements AutoCloseable {
    private final @Nullable PlannedVersion version;
    private final Changes changes;
    private final Map<ChangeType, Frame> frames = new EnumMap<>(ChangeType.class);
    private final StreamPosition end;
    private final Runnable onClose;
    private Stamp stamp;
    private boolean closed;

    /** @param version null if there are no changes */
    public EventBatch(
            @Nullable PlannedVersion version, Changes changes, Stamp stamp, StreamPosition end, Runnable onClose) {
        this.version = version;
        this.changes = changes;
        this.stamp = stamp;
        this.end = end;
        this.onClose = onClose;
    }

    /** A batch without events or a commit, which only tells a position. */
    public static EventBatch endingAt(StreamPosition end) {
        return new EventBatch(
                null, Changes.NONE, new Stamp(end.anchor().version(), 0, 0, InSnapshot.NO), end, () -> {});
    }

    public long version() {
        return stamp.version();
    }

    public long commitMillis() {
        return stamp.commitMillis();
    }

    public int size() {
        return changes.size();
    }

    /** Whether this is a snapshot's last event, which is always a batch of its own. */
    public boolean endsSnapshot() {
        return stamp.snapshot() == InSnapshot.LAST;
    }

    /**
     * Whether this ends a version whose new schema leaves a consumer's copy wrong, as a renamed column or a widened key
     * does. A snapshot of that version mends it.
     */
    public boolean outdatesCopies() {
        return size() == 0 && version != null && version.plan().outdatesCopies();
    }

    /** For a sink that ends the snapshot with events of its own: this event then does not say that it is the last. */
    public void leaveSnapshotOpen() {
        stamp = new Stamp(stamp.version(), stamp.commitMillis(), stamp.readMillis(), InSnapshot.YES);
        frames.clear();
    }

    /** Closing the sequence closes the batch. */
    public Sequence<RowEvent> events() {
        int[] next = {0};
        return Sequence.<RowEvent>from(() -> next[0] < size() ? event(next[0]++) : null, this::close);
    }

    public RowEvent event(int index) {
        Frame frame = frameOf(index);
        byte[] key = requireNonNull(version).plan().shape().isKeyed()
                ? Arrays.copyOfRange(changes.bytes(), changes.keyStart(index), changes.beforeStart(index))
                : null;

        byte[] value = frame.around(
                changes.bytes(), changes.beforeStart(index), changes.afterStart(index), changes.end(index));
        return new RowEvent(key, value, key != null && !changes.type(index).hasAfter(), inVersionAfter(index));
    }

    void writeLine(int index, JsonLineWriter out) throws IOException {
        frameOf(index)
                .writeAround(
                        changes.bytes(),
                        changes.beforeStart(index),
                        changes.afterStart(index),
                        changes.end(index),
                        out);
        out.endLine();
    }

    /** Where to resume once that event is delivered. */
    public StreamPosition positionAfter(int index) {
        return requireNonNull(version).at(inVersionAfter(Objects.checkIndex(index, size())));
    }

    /** Where to resume once the whole batch is delivered. */
    public StreamPosition end() {
        return end;
    }

    @Override
    public void close() {
        if (!closed) {
            closed = true;
            onClose.run();
        }
    }

    private Frame frameOf(int index) {
        if (closed) {
            throw new IllegalStateException("The batch is closed, and its bytes may be another's.");
        }
        ChangeType type = changes.type(Objects.checkIndex(index, size()));
        Frame frame = frames.get(type);
        if (frame == null) {
            frame = requireNonNull(version).envelopeOf(type).frame(type, stamp);
            frames.put(type, frame);
        }
        return frame;
    }

    private RowPosition inVersionAfter(int index) {
        return requireNonNull(version).after(changes, index);
    }
}
