package io.deltafeed.runtime;

import io.deltafeed.core.Threads;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Makes one call at a time for any number of callers. Those that arrive during a call share the next one, not that one:
 * no caller gets an answer that was begun before it asked.
 */
public final class SharedCall<T> {
    private final Supplier<T> call;
    private final AtomicReference<@Nullable FutureTask<T>> next = new AtomicReference<>();

    public SharedCall(Supplier<T> call) {
        this.call = call;
    }

    public T get() {
        FutureTask<T> own = new FutureTask<>(call::get);
        FutureTask<T> joined = next.compareAndExchange(null, own);
        if (joined != null) {
            return Threads.join(joined);
        }
        synchronized (this) {
            next.set(null);
            return Threads.runOrJoin(own);
        }
    }
}
