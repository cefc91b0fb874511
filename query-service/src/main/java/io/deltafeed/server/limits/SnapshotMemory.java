package io.deltafeed.server.limits;

import io.deltafeed.server.http.Lifetime;

/** Keeps the snapshots under way within a third of the heap. Each holds some pages of its log, however large that is. */
public final class SnapshotMemory {
    private static final int FILES_PER_MEGABYTE = 10_000;
    private static final int MAX_MEGABYTES_EACH = 12;

    private final Slots megabytes;

    public SnapshotMemory(long heapBytes) {
        this.megabytes = new Slots((int) Math.max(1, (heapBytes >> 20) / 6));
    }

    /** Until the exchange ends. Refuses with 429 if there is no room. */
    public void reserve(Lifetime exchange, String holder, long files) {
        int wanted = (int) Math.min(files / FILES_PER_MEGABYTE, MAX_MEGABYTES_EACH);
        if (wanted > 0) {
            megabytes.take(exchange, holder, wanted);
        }
    }
}
