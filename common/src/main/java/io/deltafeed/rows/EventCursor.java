package io.deltafeed.rows;

import static java.util.Objects.requireNonNull;

import io.deltafeed.core.JsonLineWriter;
import java.io.IOException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** A stream's events one by one, and the position after those that have been taken. One thread at a time. */
public final class EventCursor implements AutoCloseable {
    private final RowStream stream;
    private StreamPosition beforeBatch;
    private @Nullable EventBatch batch;
    private int next;

    /** @param from where the stream was opened. Nothing may have been taken from it. */
    public EventCursor(RowStream stream, StreamPosition from) {
        this.stream = stream;
        this.beforeBatch = from;
    }

    /** Whether an event can be taken without waiting. */
    public boolean isReady() {
        return batch != null && next < batch.size();
    }

    /** Returns whether an event is ready. It returns early when a version ends, and throws the stream's failure. */
    public boolean await(Duration timeout) {
        if (!isReady()) {
            closeBatch();
            batch = stream.poll(timeout);
        }
        return isReady();
    }

    /** Whether every event has been taken. */
    public boolean isFinished() {
        return !isReady() && stream.isFinished();
    }

    /** Takes the event that is ready. */
    public RowEvent take() {
        return requireNonNull(batch).event(next++);
    }

    /** Takes the event that is ready, and writes its value as a line. The format must be JSON. */
    public void writeLine(JsonLineWriter out) throws IOException {
        requireNonNull(batch).writeLine(next, out);
        next++;
    }

    /** Where a new stream would go on. */
    public StreamPosition position() {
        if (batch == null) {
            return beforeBatch;
        }
        return next == batch.size() ? batch.end() : next == 0 ? beforeBatch : batch.positionAfter(next - 1);
    }

    /** Closes the stream too. */
    @Override
    public void close() {
        stream.close();
        closeBatch();
    }

    private void closeBatch() {
        if (batch != null) {
            beforeBatch = position();
            batch.close();
        }
        batch = null;
        next = 0;
    }
}
