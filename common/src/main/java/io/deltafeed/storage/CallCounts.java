package io.deltafeed.storage;

import java.util.concurrent.atomic.AtomicLongArray;

final class CallCounts {
    private final AtomicLongArray counts = new AtomicLongArray(StorageCall.values().length);

    @SuppressWarnings("EnumOrdinal") // The index never leaves this class.
    void add(StorageCall kind) {
        counts.incrementAndGet(kind.ordinal());
    }

    @SuppressWarnings("EnumOrdinal")
    long of(StorageCall kind) {
        return counts.get(kind.ordinal());
    }
}
