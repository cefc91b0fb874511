package io.deltafeed.rows;

import io.deltafeed.core.Sequence;
import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** A cursor as a sequence. It waits for each event, and asks now and then whether that is still wanted. */
record StreamEvents(EventCursor cursor, BooleanSupplier abandoned) implements Sequence<RowEvent> {
    private static final Duration LOOK_INTERVAL = Duration.ofMillis(100);

    @Override
    public @Nullable RowEvent next() {
        return awaitNext() ? cursor.take() : null;
    }

    /** Returns whether there is one. */
    boolean awaitNext() {
        while (!cursor.isReady()) {
            if (abandoned.getAsBoolean()) {
                cursor.close();
                throw new CancellationException();
            } else if (!cursor.await(LOOK_INTERVAL) && cursor.isFinished()) {
                return false;
            }
        }
        return true;
    }

    @Override
    public void close() {
        cursor.close();
    }
}
