package io.deltafeed.sharing;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;

/** Knows whether a server offers deltafeed's {@code waitSeconds}, which only a trial can show. Thread-safe. */
final class WaitOffer {
    /** A commit that comes just before the trial makes it fail, and a server may be upgraded. */
    private static final Duration BETWEEN_TRIALS = Duration.ofMinutes(10);

    private final Semaphore trying = new Semaphore(1);
    private volatile boolean isOffered;
    private volatile long nextTrialNanos = System.nanoTime();

    /** @param trial empty if it shows nothing, so that the next caller tries again */
    boolean isOffered(Supplier<Optional<Boolean>> trial) {
        if (!isOffered && System.nanoTime() - nextTrialNanos >= 0 && trying.tryAcquire()) {
            try {
                Optional<Boolean> outcome = trial.get();
                isOffered = outcome.orElse(false);
                nextTrialNanos = System.nanoTime()
                        + (outcome.isPresent() ? BETWEEN_TRIALS : SharingSettings.LEAST_POLL_INTERVAL).toNanos();
            } finally {
                trying.release();
            }
        }
        return isOffered;
    }
}
