package io.deltafeed.storage.spi;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.storage.Location;
import io.deltafeed.storage.StorageCall;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.function.Supplier;

/** What a process knows of its calls to storage. Thread-safe. */
public final class CallCounts {
    private final Silences silences = new Silences();
    private final AtomicLongArray counts = new AtomicLongArray(StorageCall.values().length);

    @SuppressWarnings("EnumOrdinal") // The index never leaves this class.
    public void add(StorageCall kind) {
        counts.incrementAndGet(kind.ordinal());
    }

    @SuppressWarnings("EnumOrdinal")
    public long of(StorageCall kind) {
        return counts.get(kind.ordinal());
    }

    /** Counts and makes a call that goes over the network. */
    public <T> T remote(StorageCall kind, Location location, Supplier<T> call) {
        add(kind);
        return silences.during(location, call);
    }

    public Optional<DeltafeedException> silenceOf(Location location) {
        return silences.of(location);
    }
}
