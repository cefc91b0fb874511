package io.deltafeed.rows;

import static java.util.Objects.requireNonNull;

import io.deltafeed.core.Sequence;
import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** A stream's events one by one. It waits for each, and asks now and then whether it is still wanted. */
final class StreamEvents implements Sequence<RowEvent> {
    private static final Duration LOOK_INTERVAL = Duration.ofMillis(100);

    private final RowStream stream;
    private final BooleanSupplier abandoned;
    private @Nullable EventBatch batch;
    private int next;

    StreamEvents(RowStream stream, BooleanSupplier abandoned) {
        this.stream = stream;
        this.abandoned = abandoned;
    }

    @Override
    public @Nullable RowEvent next() {
        return awaitNext() ? requireNonNull(batch).event(next++) : null;
    }

    /** Returns whether there is one. */
    boolean awaitNext() {
        while (batch == null || next == batch.size()) {
            closeBatch();
            if (abandoned.getAsBoolean()) {
                stream.close();
                throw new CancellationException();
            } else if (stream.isFinished()) {
                return false;
            }
            batch = stream.poll(LOOK_INTERVAL);
        }
        return true;
    }

    @Override
    public void close() {
        stream.close();
        closeBatch();
    }

    private void closeBatch() {
        if (batch != null) {
            batch.close();
        }
        batch = null;
        next = 0;
    }
}
