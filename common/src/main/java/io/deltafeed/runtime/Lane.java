package io.deltafeed.runtime;

import io.deltafeed.core.DeltafeedException;
import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/** One table's place in the {@link Scheduler}. A step must catch its own failures. Thread-safe. */
public final class Lane {
    /** A larger download takes several slots, which bounds the memory that a hanging store can tie up. */
    private static final int BYTES_PER_SLOT = 512 << 10;

    private final Scheduler scheduler;
    private final String store;

    Lane(Scheduler scheduler, String store) {
        this.scheduler = scheduler;
        this.store = store;
    }

    /** Lanes with the same store share its slots. */
    public String store() {
        return store;
    }

    /** For steps that need a core, and wait for nothing slower than the local disk. */
    public Executor computing(Workload workload) {
        return step -> scheduler.computing(workload).add(this, 1, step);
    }

    /** For steps that download about that many bytes. */
    public Executor downloading(Workload workload, long bytes) {
        return step -> scheduler
                .waiting(store, Scheduler.Waiting.DOWNLOAD, workload)
                .add(this, 1 + bytes / BYTES_PER_SLOT, step);
    }

    /** For steps that make one call after another, to storage or to a sink, such as a poll and its transaction. */
    public Executor blocking(Workload workload) {
        return step ->
                scheduler.waiting(store, Scheduler.Waiting.BLOCKING, workload).add(this, 1, step);
    }

    /** Whether so much routine work waits in this store, as in a large start, that a mere safeguard should not add to it. */
    public boolean isSwamped() {
        return scheduler
                        .waiting(store, Scheduler.Waiting.BLOCKING, Workload.ROUTINE)
                        .waitingTables()
                > RoutineSlots.CROWD;
    }

    /** The action must not block. */
    public Machine.Alarm after(Duration delay, Runnable action) {
        return scheduler.machine().after(delay, action);
    }

    /** See {@link Scheduler#atClose}. */
    public Machine.Alarm atClose(Consumer<DeltafeedException> action) {
        return scheduler.atClose(action);
    }

    public long nanoTime() {
        return scheduler.machine().nanoTime();
    }

    public int cores() {
        return scheduler.machine().cores();
    }
}
