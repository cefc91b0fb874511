package io.deltafeed.runtime;

import io.deltafeed.core.Threads;
import java.util.concurrent.CancellationException;
import java.util.concurrent.Executor;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;

/**
 * Work that is begun before its result is needed. Neither memory nor a slot of the scheduler is ever waited for: the
 * consumer does the work itself if nobody has begun it. One consumer at a time.
 */
public final class Prefetch<R> {
    private final AtomicBoolean isClaimed = new AtomicBoolean();
    private final FutureTask<R> task;
    private final MemoryBudget.Account account;
    private long reservedBytes;

    public Prefetch(MemoryBudget.Account account, Supplier<R> work) {
        this.account = account;
        this.task = new FutureTask<>(() -> {
            if (isClaimed.getAndSet(true)) {
                throw new CancellationException();
            }
            return work.get();
        });
    }

    /** Begins the work in the background, unless memory is scarce. */
    public void start(Executor executor, long bytes) {
        if (account.reserveIfPlenty(bytes)) {
            reservedBytes = bytes;
            executor.execute(task);
        }
    }

    /** Gives the result, or throws what the work has thrown. */
    public R get() {
        try {
            return Threads.runOrJoin(task);
        } finally {
            discard();
        }
    }

    /** Work that has begun goes on, and its result is dropped. */
    public void discard() {
        task.cancel(false);
        account.release(reservedBytes);
        reservedBytes = 0;
    }

    /** Also waits for work that has begun, so that the caller may use whatever that work uses. */
    public void discardAndWait() {
        try {
            if (isClaimed.getAndSet(true)) {
                get();
            }
        } catch (RuntimeException unwanted) {
            // Whoever needs that result works it out again, and meets the failure if it lasts.
        }
        discard();
    }
}
