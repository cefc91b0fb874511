package io.deltafeed.rows;

import static java.util.Objects.requireNonNull;

import io.deltafeed.core.JsonLineWriter;
import io.deltafeed.core.Sequence;
import io.deltafeed.rows.encode.Changes;
import io.deltafeed.rows.encode.Frame;
import io.deltafeed.rows.encode.Stamp;
import io.deltafeed.rows.encode.Stamp.InSnapshot;
import io.deltafeed.rows.plan.ChangeType;
import io.deltafeed.rows.plan.RowShape;
import io.deltafeed.rows.stages.PlannedVersion;
import io.deltafeed.rows.stages.Stretch;
import io.deltafeed.runtime.Memory;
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
    private final boolean isKeyed;
    private final Runnable onClose;
    private StreamPosition end;
    private Stretch stretch;
    private Stamp stamp;
    private boolean closed;

    public EventBatch(PlannedVersion version, Changes changes, Stretch stretch, Stamp stamp, Runnable onClose) {
        this(version, changes, stretch, stamp, version.endOf(changes), onClose);
    }

    private EventBatch(
            @Nullable PlannedVersion version,
            Changes changes,
            Stretch stretch,
            Stamp stamp,
            StreamPosition end,
            Runnable onClose) {
        this.stretch = stretch;
        this.version = version;
        this.isKeyed = version != null && version.plan().shape().isKeyed();
        this.changes = changes;
        this.stamp = stamp;
        this.end = end;
        this.onClose = onClose;
    }

    /** A batch without events or a commit, which only tells a position. */
    public static EventBatch endingAt(StreamPosition end) {
        return new EventBatch(
                null,
                Changes.NONE,
                Stretch.NONE,
                new Stamp(end.anchor().version(), 0, 0, InSnapshot.NO),
                end,
                () -> {});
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

    /** What the rows and keys of its version hold. Versions with the same schema usually give the same object. */
    public RowShape shape() {
        return requireNonNull(version).plan().shape();
    }

    /** What the row and the key of such an event hold. A removed row keeps the key under which it was sent. */
    public RowShape shapeOf(ChangeType type) {
        return type == ChangeType.DELETE ? requireNonNull(version).plan().shapeOfRemoved() : shape();
    }

    public Stamp stamp() {
        return stamp;
    }

    /** About which share of its version is sent once that many of its events are. It may be 0 at first, until the version's files are counted. */
    public double shareSentWith(int events) {
        return requireNonNull(version).shareSentAt(stretch.at(events / Math.max(1.0, size())));
    }

    /**
     * Takes the last event out, into a batch that holds none of the stream's memory. So a sink can keep that event back,
     * for as long as it takes to learn whether another follows. A batch of one event is closed by this.
     */
    public EventBatch cutLast() {
        PlannedVersion known = requireNonNull(version);
        Stretch whole = stretch;
        stretch = whole.beforeLastOf(size());
        EventBatch last = new EventBatch(known, changes.cutLast(Memory.UNLIMITED), whole.end(), stamp, () -> {});
        if (size() == 0) {
            close();
        } else {
            end = known.endOf(changes);
        }
        return last;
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
        return event(index, typeOf(index), changes.beforeStart(index));
    }

    /** An update as the creation of its new row, for a sink that cannot send the old one. */
    public RowEvent asCreation(int index) {
        return event(index, ChangeType.INSERT, changes.afterStart(index));
    }

    public ChangeType typeOf(int index) {
        return changes.type(Objects.checkIndex(index, size()));
    }

    /** Where an event's old or new row is stored. Null unless it is a row that {@link RowOptions#rejectAboveBytes} may concern. */
    public @Nullable RowPointer pointerTo(int index, boolean isNewRow) {
        return changes.pointer(index, isNewRow);
    }

    void writeLine(int index, JsonLineWriter out) throws IOException {
        frameOf(typeOf(index))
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

    private RowEvent event(int index, ChangeType type, int rowsStart) {
        byte[] value = frameOf(type).around(changes.bytes(), rowsStart, changes.afterStart(index), changes.end(index));
        byte[] key = isKeyed
                ? Arrays.copyOfRange(changes.bytes(), changes.keyStart(index), changes.beforeStart(index))
                : null;
        return new RowEvent(key, value, key != null && !type.hasAfter(), inVersionAfter(index));
    }

    private Frame frameOf(ChangeType type) {
        if (closed) {
            throw new IllegalStateException("The batch is closed, and its bytes may be another's.");
        }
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
