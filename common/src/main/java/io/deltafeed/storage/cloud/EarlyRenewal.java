package io.deltafeed.storage.cloud;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.storage.spi.UrlTerms;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Replaces credentials that are still valid but would end a URL too soon. Their issuer may be down or give nothing
 * longer, so it is asked at most once a minute, and the credentials at hand sign meanwhile. Thread-safe.
 */
public final class EarlyRenewal<T> {
    private static final Logger LOG = LoggerFactory.getLogger(EarlyRenewal.class);
    private static final Duration BETWEEN_ATTEMPTS = Duration.ofMinutes(1);

    // Callers wait this long for another caller's attempt, so that an issuer that hangs holds up only one of them.
    private static final Duration LONGEST_WAIT = Duration.ofSeconds(3);

    private final Function<T, Instant> endOf;
    private final Lock attempt = new ReentrantLock();
    private Instant nextAttempt = Instant.MIN;
    private volatile @Nullable T renewed;

    public EarlyRenewal(Function<T, Instant> endOf) {
        this.endOf = endOf;
    }

    /**
     * Credentials that last until the end of {@code needed}, or else the longest that can be had.
     *
     * @param issue gets new credentials, or fails with a {@link DeltafeedException}
     */
    public T covering(UrlTerms needed, T atHand, Supplier<T> issue) {
        if (endOf.apply(longest(atHand)).isBefore(needed.end()) && takeTurn()) {
            try {
                if (!needed.start().isBefore(nextAttempt)) {
                    nextAttempt = needed.start().plus(BETWEEN_ATTEMPTS);
                    renewed = longest(issue.get());
                }
            } catch (DeltafeedException e) {
                LOG.warn(
                        "Signed URLs end at {} until renewal succeeds. {}",
                        endOf.apply(longest(atHand)),
                        e.getMessage());
            } finally {
                attempt.unlock();
            }
        }
        return longest(atHand);
    }

    private T longest(T other) {
        T known = renewed;
        return known != null && endOf.apply(known).isAfter(endOf.apply(other)) ? known : other;
    }

    private boolean takeTurn() {
        try {
            return attempt.tryLock(LONGEST_WAIT.toMillis(), TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
    }
}
