package io.deltafeed.sharing;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;

/** Knows whether a server offers deltafeed's {@code waitSeconds}, which only a trial can show. Thread-safe. */
final class WaitOffer {
    /** A server may be upgraded. */
    private static final Duration BETWEEN_TRIALS = Duration.ofMinutes(10);

    /** A commit that comes just before a trial is answered by any server. */
    private static final Duration AFTER_UNCLEAR_TRIAL = Duration.ofMinutes(1);

    private final Semaphore trying = new Semaphore(1);
    private volatile boolean isOffered;
    private volatile long nextTrialNanos = System.nanoTime();

    /** @param trial empty if it shows nothing */
    boolean isOffered(Supplier<Optional<Boolean>> trial) {
        if (!isOffered && System.nanoTime() - nextTrialNanos >= 0 && trying.tryAcquire()) {
            try {
                Optional<Boolean> outcome = trial.get();
                isOffered = outcome.orElse(false);
                nextTrialNanos =
                        System.nanoTime() + (outcome.isPresent() ? BETWEEN_TRIALS : AFTER_UNCLEAR_TRIAL).toNanos();
            } finally {
                trying.release();
            }
        }
        return isOffered;
    }
}
