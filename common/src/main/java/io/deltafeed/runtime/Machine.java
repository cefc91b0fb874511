package io.deltafeed.runtime;

import java.time.Duration;

/** Threads and time, as the {@link Scheduler} sees them. A simulation supplies its own, and so decides every order. */
public interface Machine {
    int cores();

    long nanoTime();

    /** Starts the work soon, and never on the caller's stack. The scheduler limits how much runs at once. */
    void start(Runnable work);

    /** The action must not block. */
    Alarm after(Duration delay, Runnable action);

    /** An action that waits for its time. */
    interface Alarm {
        void cancel();
    }

    static Machine real() {
        return RealMachine.INSTANCE;
    }
}
