package io.deltafeed.rows.stages;

import io.deltafeed.log.DeltaTable;
import io.deltafeed.rows.RowOptions;
import io.deltafeed.rows.encode.Buffers;
import io.deltafeed.runtime.MemoryBudget;
import io.deltafeed.runtime.Workload;
import java.util.concurrent.Executor;

/** What the stages of one stream share. It is also their lock. */
final class StreamContext {
    private static final long MAX_SMALL_WORK_BYTES = 1 << 20;

    final DeltaTable table;
    final RowOptions options;
    final MemoryBudget.Account account;
    final Sizes sizes;
    final Buffers buffers;
    private final Runnable onChange;
    private long workBytes;
    private int abandonedSteps;

    StreamContext(DeltaTable table, RowOptions options, Runnable onChange) {
        this.table = table;
        this.options = options;
        this.account = table.budget().newAccount();
        this.sizes = Sizes.of(table.budget(), options);
        this.buffers = new Buffers(sizes.batchBytes(), account.newReservation());
        this.onChange = onChange;
    }

    /** Lets the stream start whatever has become possible. */
    synchronized void changed() {
        onChange.run();
    }

    /** A stream counts as a backlog once it has taken on enough work. */
    void addWork(long bytes) {
        workBytes += bytes;
    }

    Executor computing() {
        return table.lane().computing(workload());
    }

    Executor downloading(long bytes) {
        return table.lane().downloading(workload(), bytes);
    }

    /** Counts the steps that still run, and so hold memory, although their stage is discarded. */
    void addAbandonedSteps(int count) {
        abandonedSteps += count;
    }

    boolean hasAbandonedSteps() {
        return abandonedSteps > 0;
    }

    private Workload workload() {
        return workBytes > MAX_SMALL_WORK_BYTES ? Workload.BACKLOG : Workload.SMALL;
    }
}
