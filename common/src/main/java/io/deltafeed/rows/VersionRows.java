package io.deltafeed.rows;

import io.deltafeed.core.Sequence;
import java.util.function.BooleanSupplier;

/** The events of one version or snapshot. They come in the same order each time. */
public interface VersionRows {
    /**
     * Whether the first event takes long and much memory, because many rows must be paired first. That work is also
     * repeated on resuming; any other reading resumes at its row.
     */
    boolean isLongStep();

    /** A long step polls {@code abandoned}, and then ends in a {@link java.util.concurrent.CancellationException}. */
    Sequence<RowEvent> from(RowPosition position, BooleanSupplier abandoned);
}
