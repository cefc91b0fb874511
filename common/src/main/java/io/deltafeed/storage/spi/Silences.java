package io.deltafeed.storage.spi;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.storage.Location;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/**
 * Notices a store that has stopped answering. Its calls only fail after all their timeouts and retries, and those that
 * are queued behind them fail later still, so until then nothing else would tell. Thread-safe.
 */
public final class Silences {
    private static final Duration PATIENCE = Duration.ofSeconds(10);

    private final Map<String, Callers> byStore = new ConcurrentHashMap<>();

    /** Makes a call to the store of that location. */
    public <T> T during(Location location, Supplier<T> call) {
        Callers callers = byStore.computeIfAbsent(storeOf(location), absent -> new Callers());
        callers.begin();
        boolean isAnswered = true;
        try {
            return call.get();
        } catch (DeltafeedException e) {
            isAnswered = e.code() != ErrorCode.STORAGE_UNAVAILABLE;
            throw e;
        } finally {
            callers.end(isAnswered);
        }
    }

    /** Present while calls wait for the store of that location, and it has answered none for a long time. */
    public Optional<DeltafeedException> of(Location location) {
        String store = storeOf(location);
        return Optional.ofNullable(byStore.get(store))
                .filter(Callers::areIgnored)
                .map(ignored -> ErrorCode.STORAGE_UNAVAILABLE.error(
                        "The store " + store + " has not answered for over " + PATIENCE.toSeconds()
                                + " seconds. Check that it is running, and its 'endpoint' under 'storage'."));
    }

    private static String storeOf(Location location) {
        return location.scheme() + "://" + location.authority();
    }

    private static final class Callers {
        private int waiting;
        private long silentSinceNanos;
        private boolean wasLastAnswered = true;

        synchronized void begin() {
            if (waiting++ == 0 && wasLastAnswered) {
                silentSinceNanos = System.nanoTime();
            }
        }

        synchronized void end(boolean isAnswered) {
            waiting--;
            wasLastAnswered = isAnswered;
            if (isAnswered) {
                silentSinceNanos = System.nanoTime();
            }
        }

        synchronized boolean areIgnored() {
            return waiting > 0 && System.nanoTime() - silentSinceNanos > PATIENCE.toNanos();
        }
    }
}
