package io.deltafeed.server.limits;

import io.deltafeed.log.DeltaTable;
import io.deltafeed.log.LogHead;
import io.deltafeed.log.Pace;
import io.deltafeed.server.http.Refusal;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

/** Requests that wait for a version. None of them holds a thread. */
public final class LongPolls implements AutoCloseable {

    /** A local folder is watched. It is polled too, since network disks send no events. */
    private static final Duration LOCAL_POLL_INTERVAL = Duration.ofSeconds(1);

    private final Set<CompletableFuture<Boolean>> waiting = ConcurrentHashMap.newKeySet();
    private final int limit;
    private boolean closed;

    public LongPolls(int limit) {
        this.limit = limit;
    }

    /**
     * Completes with true once the log ends at another version than {@code head}; with false when the time is up,
     * the log cannot be read, or another log of the same length has taken its place. Refuses with 429 if too many wait.
     */
    // Both calls only act on the future that is returned, and a future equals only itself.
    @SuppressWarnings({"FutureReturnValueIgnored", "CollectionUndefinedEquality"})
    public synchronized CompletableFuture<Boolean> await(
            DeltaTable table, LogHead head, Duration timeout, Duration pollInterval) {
        if (closed) {
            return CompletableFuture.completedFuture(false);
        } else if (waiting.size() >= limit) {
            throw Refusal.of(429, "Too many requests are waiting for changes. Try again in a moment.");
        }
        CompletableFuture<LogHead> next =
                table.nextHead(head, Pace.steady(table.isLocal() ? LOCAL_POLL_INTERVAL : pollInterval));
        // After a failure the client asks again, and meets that failure itself if it lasts.
        CompletableFuture<Boolean> moved =
                next.handle((found, failure) -> failure == null && found.version() != head.version());
        waiting.add(moved);
        moved.completeOnTimeout(false, timeout.toMillis(), TimeUnit.MILLISECONDS)
                .whenComplete((result, failure) -> {
                    waiting.remove(moved);
                    next.cancel(false);
                });
        return moved;
    }

    public int limit() {
        return limit;
    }

    public int count() {
        return waiting.size();
    }

    /** Sends everyone away as if their time were up. */
    @Override
    public synchronized void close() {
        closed = true;
        waiting.forEach(poll -> poll.complete(false));
    }
}
