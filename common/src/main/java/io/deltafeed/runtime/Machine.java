package io.deltafeed.runtime;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Threads and time, as the {@link Scheduler} sees them. A simulation supplies its own, and so decides every order. */
public interface Machine extends AutoCloseable {
    int cores();

    long nanoTime();

    /** Whether the cores have been all but fully busy since this was last asked, with the work of any process. */
    default boolean isSaturated() {
        return false;
    }

    /** Starts the work soon, and never on the caller's stack. The scheduler limits how much runs at once. */
    void start(Work work);

    /** The action must not block. */
    Alarm after(Duration delay, Runnable action);

    /** Interrupts the steps that run, and drops all other steps and alarms, also later ones. It waits for nothing. */
    @Override
    default void close() {}

    /** One step for a thread. */
    @FunctionalInterface
    interface Work {
        /** Returns work that is to be started now, so that a core need not stand idle while another thread wakes. */
        @Nullable
        Work run();
    }

    /** An action that waits for its time. */
    interface Alarm {
        void cancel();
    }

    static Machine real() {
        return new RealMachine();
    }
}
