package io.deltafeed.rows;

import io.deltafeed.rows.encode.Changes;
import io.deltafeed.rows.plan.VersionPlan;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.IntFunction;

/**
 * Consecutive events of one version, or none if the batch only ends a version. Each event is put into its envelope when
 * it is asked for. Close the batch once it is delivered: the stream stops while too many are open. One thread at a time.
 */
public final class EventBatch implements AutoCloseable {
    private final PlannedVersion version;
    private final Changes changes;
    private final IntFunction<byte[]> values;
    private final StreamPosition end;
    private final Runnable onClose;
    private boolean closed;

    EventBatch(PlannedVersion version, Changes changes, long readMillis, Runnable onClose) {
        VersionPlan plan = version.plan();
        this.version = version;
        this.changes = changes;
        this.values = version.encoder().envelope().values(changes, plan.version(), plan.commitMillis(), readMillis);
        this.end = size() == 0 ? StreamPosition.after(plan.anchor()) : positionAfter(size() - 1);
        this.onClose = onClose;
    }

    public long version() {
        return version.plan().version();
    }

    public long commitMillis() {
        return version.plan().commitMillis();
    }

    public int size() {
        return changes.size();
    }

    public RowEvent event(int index) {
        if (closed) {
            throw new IllegalStateException("The batch is closed, and its bytes may be another's.");
        }
        Objects.checkIndex(index, size());
        byte[] key = version.plan().shape().isKeyed()
                ? Arrays.copyOfRange(changes.bytes(), changes.keyStart(index), changes.beforeStart(index))
                : null;
        return new RowEvent(
                key, values.apply(index), key != null && !changes.type(index).hasAfter(), inVersionAfter(index));
    }

    /** Where to resume once that event is delivered. */
    public StreamPosition positionAfter(int index) {
        return version.at(inVersionAfter(Objects.checkIndex(index, size())));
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

    private RowPosition inVersionAfter(int index) {
        return new RowPosition(version.plan().isPaired(), changes.group(index), changes.offset(index));
    }
}
