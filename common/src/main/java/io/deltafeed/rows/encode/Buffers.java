package io.deltafeed.rows.encode;

import io.deltafeed.runtime.Memory;
import io.deltafeed.runtime.Reservation;
import io.deltafeed.runtime.Shortage;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * The arrays of one stream's full batches, for using again. A batch lives until its transaction commits or its version
 * is sorted, which is long enough to reach the old generation, where only a full collection would free it. Thread-safe.
 */
public final class Buffers {
    private final int bufferBytes;
    private final Reservation memory;
    private final Deque<byte[]> free = new ArrayDeque<>();
    private long maxFreeBytes;

    /** @param memory holds the arrays that are free */
    public Buffers(int batchBytes, Reservation memory) {
        this.bufferBytes = batchBytes + batchBytes / 8;
        this.memory = memory;
    }

    public synchronized void keepAtMost(long bytes) {
        maxFreeBytes = bytes;
        while (memory.bytes() > bytes) {
            free.pop();
            memory.release(bufferBytes);
        }
    }

    byte[] take(int minBytes, Memory owner) {
        boolean isFullBatch = minBytes > bufferBytes / 2 && minBytes <= bufferBytes;
        byte[] used = isFullBatch ? takeFree() : null;
        int bytes = isFullBatch ? bufferBytes : minBytes;
        owner.reserve(bytes);
        return used != null ? used : new byte[bytes];
    }

    synchronized void give(byte[] array) {
        if (array.length == bufferBytes && memory.bytes() + bufferBytes <= maxFreeBytes) {
            try {
                memory.reserve(bufferBytes);
                free.push(array);
            } catch (Shortage othersNeedIt) {
                // The array is left to the garbage collector.
            }
        }
    }

    private synchronized byte @Nullable [] takeFree() {
        byte[] array = free.poll();
        if (array != null) {
            memory.release(bufferBytes);
        }
        return array;
    }
}
