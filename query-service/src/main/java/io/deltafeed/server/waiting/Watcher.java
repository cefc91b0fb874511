package io.deltafeed.server.waiting;

import io.deltafeed.log.DeltaTable;
import io.deltafeed.log.LogHead;
import io.deltafeed.storage.TableFiles;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** Looks at the end of one log, one look at a time, for all who wait on it. */
final class Watcher {
    /** A watched folder is polled too, since network disks send no events. */
    private static final Duration WATCHED_POLL_INTERVAL = Duration.ofSeconds(1);

    private final DeltaTable table;
    private final ScheduledExecutorService threads;
    private final Set<Waiter> waiters = ConcurrentHashMap.newKeySet();
    private final AtomicInteger looksDue = new AtomicInteger();
    private Optional<TableFiles.Watch> watch = Optional.empty();
    private @Nullable Future<?> polling;
    private volatile long lastSeenVersion = Long.MAX_VALUE;

    record Waiter(LogHead head, CompletableFuture<Boolean> logMoved) {
        void dismiss() {
            logMoved.complete(false);
        }

        void wake() {
            logMoved.complete(true);
        }
    }

    private Watcher(DeltaTable table, ScheduledExecutorService threads) {
        this.table = table;
        this.threads = threads;
    }

    static Watcher start(DeltaTable table, ScheduledExecutorService threads, Duration pollInterval) {
        Watcher watcher = new Watcher(table, threads);
        watcher.watch = table.watch(watcher::lookSoon);
        long millis = (watcher.watch.isPresent() ? WATCHED_POLL_INTERVAL : pollInterval).toMillis();
        watcher.polling = threads.scheduleWithFixedDelay(watcher::lookSoon, millis, millis, TimeUnit.MILLISECONDS);
        return watcher;
    }

    void add(Waiter waiter) {
        waiters.add(waiter);
        // The commit may have come since the waiter looked, and its event have been handled without it.
        if (lastSeenVersion > waiter.head().version() || looksDue.get() > 0) {
            lookSoon();
        }
    }

    boolean removeWasLast(Waiter waiter) {
        waiters.remove(waiter);
        return waiters.isEmpty();
    }

    void dismissAll() {
        waiters.forEach(Waiter::dismiss);
    }

    void stop() {
        watch.ifPresent(TableFiles.Watch::close);
        if (polling != null) {
            polling.cancel(false);
        }
    }

    /** However many calls come during a look, one more look follows it. */
    private void lookSoon() {
        if (!waiters.isEmpty() && looksDue.getAndIncrement() == 0) {
            threads.execute(() -> {
                for (int due = looksDue.get(); due > 0; due = looksDue.addAndGet(-due)) {
                    look();
                }
            });
        }
    }

    private void look() {
        // Only those who came before the look: for a later one, its answer may be out of date.
        List<Waiter> waiting = List.copyOf(waiters);
        if (waiting.isEmpty()) {
            return;
        }
        try {
            LogHead head = table.head();
            lastSeenVersion = head.version();
            for (Waiter waiter : waiting) {
                if (head.version() != waiter.head().version()) {
                    waiter.wake();
                } else if (!head.equals(waiter.head())) {
                    waiter.dismiss();
                }
            }
        } catch (RuntimeException failure) {
            // Each client asks again, and meets the failure itself if it lasts.
            waiting.forEach(Waiter::dismiss);
        }
    }
}
