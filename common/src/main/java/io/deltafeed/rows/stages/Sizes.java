package io.deltafeed.rows.stages;

import io.deltafeed.rows.RowOptions;
import io.deltafeed.runtime.MemoryBudget;

/**
 * How much a stream holds at each stage. All follow from the memory budget, so a small heap gets small buffers.
 *
 * @param batchBytes of encoded changes
 * @param windowBytes of one file, downloaded beyond the pages in use
 * @param filesAheadBytes of later files, downloaded while an earlier one is read
 * @param readyBytes of events that wait for the sink
 * @param openBytes of events that the sink has not closed, taken or not
 * @param sortBytes of images in memory before they are spilled
 */
record Sizes(int batchBytes, int windowBytes, long filesAheadBytes, long readyBytes, long openBytes, long sortBytes) {
    /** Larger buffers than those of this budget make nothing faster. */
    private static final long AMPLE_BUDGET_BYTES = 256 << 20;

    /** Events that wait for a sink cannot give way to other tables, and a paced sink may leave them waiting for minutes. */
    private static final int SHRINKING_IF_PACED = 16;

    static Sizes of(MemoryBudget budget, RowOptions options) {
        long bytes = Math.min(budget.capacityBytes(), AMPLE_BUDGET_BYTES);
        long forEvents = options.isPaced() ? bytes / SHRINKING_IF_PACED : bytes;
        return new Sizes(
                (int) Math.max(1, forEvents / 1024),
                (int) (bytes / 64),
                bytes / 32,
                forEvents / 64,
                bytes / 8,
                Math.min(options.spill().memoryBytes(), budget.capacityBytes() / 5));
    }

    /** Each row also costs bookkeeping, so a batch of tiny rows is limited by their number. */
    int batchRows() {
        return 1 + batchBytes / 128;
    }

    /** Events that may wait for the check of their version's keys. More would let the sink run dry at each large version. */
    long uncheckedBytes() {
        return readyBytes / 4;
    }

    /** For a stream that shares a tight budget, and so holds no more than lets it advance. */
    Sizes frugal() {
        return new Sizes(batchBytes, windowBytes, 0, readyBytes / 4, openBytes / 16, sortBytes / 8);
    }

    boolean readsAhead() {
        return filesAheadBytes > 0;
    }
}
