package io.deltafeed.server.waiting;

import io.deltafeed.core.Threads;
import io.deltafeed.log.DeltaTable;
import io.deltafeed.log.LogHead;
import io.deltafeed.server.http.Refusal;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** Requests that wait for a version. A table has one {@link Watcher} while any do, and none has a thread. */
public final class Waiters implements AutoCloseable {
    private static final int THREADS = 16;
    /** Tomcat keeps about a third of this in buffers for each open request. */
    private static final long HEAP_BYTES_PER_WAITER = 240 << 10;

    private final ScheduledThreadPoolExecutor threads = new ScheduledThreadPoolExecutor(THREADS, Threads.named("wait"));
    private final Map<DeltaTable, Watcher> watchers = new HashMap<>();
    private final int limit;
    private int count;
    private boolean closed;

    public Waiters(int limit) {
        this.limit = limit;
        threads.setRemoveOnCancelPolicy(true);
    }

    /**
     * Completes with true once the log ends at another version than {@code head}; with false when the time is up,
     * the log cannot be read, or another log of the same length has taken its place. Refuses with 429 if too many wait.
     *
     * @param pollInterval for storage that cannot tell of new files
     */
    @SuppressWarnings("FutureReturnValueIgnored") // Both calls only act on the future that is returned.
    public synchronized CompletableFuture<Boolean> await(
            DeltaTable table, LogHead head, Duration timeout, Duration pollInterval) {
        if (closed) {
            return CompletableFuture.completedFuture(false);
        } else if (count >= limit) {
            throw Refusal.of(429, "Too many requests are waiting for changes. Try again in a moment.");
        }
        CompletableFuture<Boolean> moved = new CompletableFuture<>();
        Watcher watcher = watchers.computeIfAbsent(table, log -> Watcher.start(log, threads, pollInterval));
        count++;
        Watcher.Waiter waiter = new Watcher.Waiter(head, moved);
        watcher.add(waiter);
        moved.completeOnTimeout(false, timeout.toMillis(), TimeUnit.MILLISECONDS);
        moved.whenComplete((result, failure) -> leave(table, watcher, waiter));
        return moved;
    }

    private synchronized void leave(DeltaTable table, Watcher watcher, Watcher.Waiter waiter) {
        count--;
        if (watcher.removeWasLast(waiter) && watchers.remove(table, watcher)) {
            watcher.stop();
        }
    }

    public static int limitForHeap() {
        return (int) Math.min(Runtime.getRuntime().maxMemory() / HEAP_BYTES_PER_WAITER, 20_000);
    }

    public int limit() {
        return limit;
    }

    public synchronized int count() {
        return count;
    }

    /** Sends everyone away as if their time were up. */
    @Override
    public void close() {
        List<Watcher> open;
        synchronized (this) {
            closed = true;
            open = List.copyOf(watchers.values());
        }
        open.forEach(Watcher::dismissAll);
        threads.shutdown();
    }
}
