package io.deltafeed.runtime;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.Scheduler;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Keeps readers open for a while where they stopped, so that whoever goes on there need not redo the work that led
 * there. Nothing depends on it: another process just does that work. Thread-safe.
 */
public final class Parking<K, V> implements AutoCloseable {
    private final Consumer<V> closer;
    private final Cache<K, V> parked;

    public Parking(long places, Duration keptFor, Consumer<V> closer) {
        this.closer = closer;
        this.parked = Caffeine.newBuilder()
                .maximumSize(Math.max(1, places))
                .expireAfterWrite(keptFor)
                .scheduler(Scheduler.systemScheduler())
                .executor(Runnable::run)
                .<K, V>evictionListener(
                        (place, reader, cause) -> Optional.ofNullable(reader).ifPresent(closer))
                .build();
    }

    /** The caller owns the reader that it gets. */
    public @Nullable V take(K place) {
        return parked.asMap().remove(place);
    }

    /** A reader that was parked at the same place is closed. */
    public void park(K place, V reader) {
        Optional.ofNullable(parked.asMap().put(place, reader)).ifPresent(closer);
    }

    @Override
    public void close() {
        parked.asMap().keySet().stream()
                .map(this::take)
                .filter(Objects::nonNull)
                .forEach(closer);
    }
}
