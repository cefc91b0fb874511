package io.deltafeed.server.tables;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.Scheduler;
import java.time.Duration;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a few readers open where their last page ended, so that the next page need not redo the work that led there.
 * Nothing depends on it: another replica just does that work.
 */
final class Parking<K, V> implements AutoCloseable {
    private static final Duration MAX_IDLE = Duration.ofSeconds(20);

    private final Consumer<V> closer;
    private final Cache<K, V> parked;

    Parking(long places, Consumer<V> closer) {
        this.closer = closer;
        this.parked = Caffeine.newBuilder()
                .maximumSize(Math.max(1, places))
                .expireAfterWrite(MAX_IDLE)
                .scheduler(Scheduler.systemScheduler())
                .executor(Runnable::run)
                .<K, V>evictionListener((place, reader, cause) -> {
                    if (reader != null) {
                        closer.accept(reader);
                    }
                })
                .build();
    }

    /** The caller owns what it gets. */
    @Nullable
    V take(K place) {
        return parked.asMap().remove(place);
    }

    void park(K place, V reader) {
        if (parked.asMap().putIfAbsent(place, reader) != null) {
            closer.accept(reader);
        }
    }

    @Override
    public void close() {
        parked.asMap().keySet().stream()
                .map(this::take)
                .filter(Objects::nonNull)
                .forEach(closer);
    }
}
