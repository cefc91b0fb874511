package io.deltafeed.publisher.rows;

import io.deltafeed.runtime.Lane;
import io.deltafeed.runtime.Scheduler;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Lets the readers of a large start begin no faster than their first events are sent. Otherwise thousands of them would fill
 * the queues of small work and of ticks, and a fresh commit would wait behind them. Thread-safe.
 */
final class RoutineReaders {
    static final int PLACES = 200;

    /** A reader may be slow or stuck, and must not hold up the rest. */
    private static final Duration LONGEST_STAY = Duration.ofSeconds(1);

    private final Semaphore places = new Semaphore(PLACES);

    /** Waits for a place, and returns what gives it back. That may be called any number of times. */
    Runnable enter(Lane lane) {
        try {
            places.acquire();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw Scheduler.stopped();
        }
        AtomicBoolean hasLeft = new AtomicBoolean();
        Runnable leave = () -> places.release(hasLeft.getAndSet(true) ? 0 : 1);
        lane.after(LONGEST_STAY, leave);
        return leave;
    }
}
