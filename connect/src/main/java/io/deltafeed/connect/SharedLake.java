package io.deltafeed.connect;

import io.deltafeed.catalog.Lake;
import io.deltafeed.parquet.NativeCodecs;
import io.deltafeed.runtime.HeapPlan;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One task's share in the lake of its worker. The first task opens that lake and sets its memory, and the last one closes
 * it. Thread-safe.
 */
final class SharedLake implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(SharedLake.class);

    /** The rest is for reading, sorting and the cache of commits. */
    private static final int RECORDS_SHARE_DIVISOR = 4;

    private record Open(Lake lake, long bytes, Set<SharedLake> users) {}

    private static @Nullable Open current;

    private final Open open;

    private SharedLake(Open open) {
        this.open = open;
    }

    static synchronized SharedLake join(long bytes) {
        if (current == null) {
            current = new Open(newLake(bytes - bytes / RECORDS_SHARE_DIVISOR), bytes, ConcurrentHashMap.newKeySet());
        } else if (current.bytes() != bytes) {
            LOG.warn(
                    "The deltafeed tasks of this worker share {} MiB, as the first of them has set. Another memory.megabytes holds once all of them have stopped.",
                    current.bytes() >> 20);
        }
        SharedLake user = new SharedLake(current);
        current.users().add(user);
        return user;
    }

    /** A lake that keeps within that much of the worker's heap, and leaves no file behind. */
    static Lake newLake(long bytes) {
        NativeCodecs.leaveNoFiles();
        return new Lake(HeapPlan.within(bytes));
    }

    Lake lake() {
        return open.lake();
    }

    /** Of all tasks together. */
    long budgetBytes() {
        return open.bytes();
    }

    /** What this task's records may hold. Each task has its own part, so that one which is stuck holds up no other. */
    long recordBytes() {
        return open.bytes() / RECORDS_SHARE_DIVISOR / Math.max(1, open.users().size());
    }

    @Override
    public void close() {
        synchronized (SharedLake.class) {
            if (!open.users().remove(this) || !open.users().isEmpty()) {
                return;
            }
            current = null;
        }
        open.lake().close();
    }
}
