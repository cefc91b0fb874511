package io.deltafeed.storage.cloud;

import static java.util.Objects.requireNonNull;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.storage.VendedCredentials;
import io.deltafeed.storage.spi.UrlTerms;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One table's vended credentials, renewed when they are needed and near their end. Thread-safe. */
public final class Vending {
    private static final Duration RENEWAL_MARGIN = Duration.ofMinutes(5);

    /** Credentials that name no end may have one all the same. */
    private static final Duration ASSUMED_LIFETIME = Duration.ofMinutes(10);

    private static final Duration BETWEEN_ATTEMPTS = Duration.ofSeconds(1);

    private record Held(VendedCredentials credentials, Instant vended, Instant renewal) {}

    private final Supplier<VendedCredentials> vendor;
    private final InstantSource clock;
    private final EarlyRenewal<VendedCredentials> forUrls = new EarlyRenewal<>(Vending::endOf);
    private final Lock renewing = new ReentrantLock();
    private volatile @Nullable Held held;
    private volatile @Nullable DeltafeedException lastFailure;

    public Vending(Supplier<VendedCredentials> vendor, InstantSource clock) {
        this.vendor = vendor;
        this.clock = clock;
    }

    /** While the credentials at hand are valid, only one caller waits for the catalog, and none fails for it. */
    VendedCredentials current() {
        Held known = held;
        if (known == null || !clock.instant().isBefore(endOf(known.credentials()))) {
            return replace(known).credentials();
        } else if (clock.instant().isBefore(known.renewal()) || !renewing.tryLock()) {
            return known.credentials();
        }
        try {
            return replace(known).credentials();
        } catch (DeltafeedException e) {
            if (!e.isPassing()) {
                throw e;
            }
            held = new Held(known.credentials(), known.vended(), clock.instant().plus(BETWEEN_ATTEMPTS));
            return known.credentials();
        } finally {
            renewing.unlock();
        }
    }

    /** Those that last longest, since a URL ends with the credentials that sign it. */
    VendedCredentials forSigning(UrlTerms terms) {
        return forUrls.covering(terms.minimum(), current(), vendor);
    }

    /** Others than those that storage has just refused, unless these are new and so cannot have ended. */
    Optional<VendedCredentials> inPlaceOf(VendedCredentials refused) {
        Held known = requireNonNull(held);
        boolean isDue = known.credentials().equals(refused)
                && clock.instant().isAfter(known.vended().plus(BETWEEN_ATTEMPTS));
        return Optional.of((isDue ? replace(known) : known).credentials()).filter(other -> !other.equals(refused));
    }

    /** Callers that have waited for another's attempt share its outcome, or each would wait out a timeout in turn. */
    @SuppressWarnings("ReferenceEquality") // Another object means that another caller has made an attempt meanwhile.
    private Held replace(@Nullable Held outdated) {
        DeltafeedException failureBefore = lastFailure;
        renewing.lock();
        try {
            Held known = held;
            if (known != null && known != outdated) {
                return known;
            } else if (lastFailure != failureBefore) {
                throw requireNonNull(lastFailure);
            }
            Held renewed = vend();
            held = renewed;
            return renewed;
        } catch (DeltafeedException e) {
            lastFailure = e;
            throw e;
        } finally {
            renewing.unlock();
        }
    }

    private Held vend() {
        VendedCredentials credentials = vendor.get();
        Instant now = clock.instant();
        Instant end = credentials.expiration().orElse(now.plus(ASSUMED_LIFETIME));
        Duration margin = Collections.min(
                List.of(RENEWAL_MARGIN, Duration.between(now, end).dividedBy(2)));
        return new Held(credentials, now, end.minus(margin));
    }

    private static Instant endOf(VendedCredentials credentials) {
        return credentials.expiration().orElse(Instant.MAX);
    }
}
