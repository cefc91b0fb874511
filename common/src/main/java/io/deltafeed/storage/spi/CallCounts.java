package io.deltafeed.storage.spi;

import io.deltafeed.storage.StorageCall;
import java.util.concurrent.atomic.AtomicLongArray;

public final class CallCounts {
    private final AtomicLongArray counts = new AtomicLongArray(StorageCall.values().length);

    @SuppressWarnings("EnumOrdinal") // The index never leaves this class.
    public void add(StorageCall kind) {
        counts.incrementAndGet(kind.ordinal());
    }

    @SuppressWarnings("EnumOrdinal")
    public long of(StorageCall kind) {
        return counts.get(kind.ordinal());
    }
}
