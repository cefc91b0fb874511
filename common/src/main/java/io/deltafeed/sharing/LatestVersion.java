package io.deltafeed.sharing;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.runtime.SharedCall;
import io.deltafeed.storage.TableFiles;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * A shared table's latest version. An answer is used for the poll interval, however often it is wanted. A deltafeed server
 * is also asked to tell of the next commit at once, for as long as somebody watches. Thread-safe.
 */
final class LatestVersion {
    /** Proxies often end a request after a silent minute. */
    private static final Duration WAIT = Duration.ofSeconds(30);

    private record Known(long version, long askedNanos) {}

    private final TableCalls calls;
    private final SharingServer server;
    private final SharedCall<Long> asking = new SharedCall<>(this::ask);

    /** Callers that come during a question take its answer, and cause no second one. */
    private final SharedCall<Long> polling = new SharedCall<>(() -> recent().orElseGet(this::refresh));

    private volatile @Nullable Known known;

    // Guarded by this.
    private @Nullable Runnable watcher;
    private boolean isWaiting;

    LatestVersion(TableCalls calls) {
        this.calls = calls;
        this.server = calls.server();
    }

    long get() {
        return recent().orElseGet(polling::get);
    }

    /** Asks again if it knows of no such version, since another process may have polled later than this one. */
    long atLeast(long expectedVersion) {
        OptionalLong kept = recent();
        return kept.isEmpty() ? get() : kept.getAsLong() >= expectedVersion ? kept.getAsLong() : refresh();
    }

    /** Asks now, for a caller that has reason to doubt the last answer. */
    long refresh() {
        return asking.get();
    }

    /** Empty unless the server offers to wait, and a thread is free for that. It may wait for the server. */
    Optional<TableFiles.Watch> watch(Runnable onChange) {
        long next = get() + 1;
        if (!server.waitOffer().isOffered(() -> switch (calls.await(next, Duration.ZERO)) {
            case IN_VAIN -> Optional.of(true);
            case ANSWERED -> Optional.empty();
            case REFUSED -> Optional.of(false);
        })) {
            return Optional.empty();
        }
        synchronized (this) {
            isWaiting = isWaiting || server.client().startWaiting(this::waitWhileWatched);
            watcher = isWaiting ? onChange : null;
            return isWaiting ? Optional.of(this::unwatch) : Optional.empty();
        }
    }

    private synchronized void unwatch() {
        watcher = null;
    }

    private synchronized boolean goesOnWaiting() {
        isWaiting = watcher != null && !server.client().isClosed();
        return isWaiting;
    }

    private void waitWhileWatched() {
        while (goesOnWaiting()) {
            long startNanos = System.nanoTime();
            if (!findsCommit()) {
                // A server that ends its waits early, or fails, is asked no more often than any other.
                LockSupport.parkNanos(server.settings().pollInterval().toNanos() - (System.nanoTime() - startNanos));
            }
        }
    }

    private boolean findsCommit() {
        try {
            long seen = get();
            if (calls.await(seen + 1, WAIT) == TableCalls.Waited.IN_VAIN || refresh() == seen) {
                return false;
            }
        } catch (DeltafeedException e) {
            // The table's next poll meets this failure too, and reports it.
            return false;
        }
        Runnable onChange;
        synchronized (this) {
            onChange = watcher;
        }
        Optional.ofNullable(onChange).ifPresent(Runnable::run);
        return true;
    }

    private OptionalLong recent() {
        Known last = known;
        return last != null
                        && System.nanoTime() - last.askedNanos()
                                < server.settings().pollInterval().toNanos()
                ? OptionalLong.of(last.version())
                : OptionalLong.empty();
    }

    private long ask() {
        long version = calls.latestVersion();
        known = new Known(version, System.nanoTime());
        return version;
    }
}
