package io.deltafeed.publisher.lines;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.publisher.kafka.KafkaFailures;
import io.deltafeed.publisher.table.Checkpoint;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One grant of a checkpoint partition to this process, shared by the partition's tables.
 *
 * <pre>
 * granted --first use--> open --close, fenced, or a commit of unknown outcome--> ended
 * </pre>
 *
 * An ended lease stays ended. Opening again would fence whoever owns the partition by now, so it takes a new grant.
 */
public final class Lease implements AutoCloseable {
    private final Supplier<TransactionLog> opener;
    private final Consumer<DeltafeedException> onLost;
    private final CommitQueue commits = new CommitQueue(this::kafka, this::lose);

    private final AtomicReference<@Nullable DeltafeedException> ending = new AtomicReference<>();
    private volatile @Nullable TransactionLog kafka;
    private volatile boolean isGivenUp;

    /** Tells {@code onLost} once, if the lease ends other than by {@link #close}. */
    public Lease(Supplier<TransactionLog> opener, Consumer<DeltafeedException> onLost) {
        this.opener = opener;
        this.onLost = onLost;
    }

    /** Whether it was ended by a move or by another owner. That is no fault of Kafka, or of the partition's tables. */
    boolean wasTakenAway() {
        DeltafeedException reason = ending.get();
        return reason != null && (isGivenUp || KafkaFailures.wasFenced(reason));
    }

    public boolean hasEnded() {
        return ending.get() != null;
    }

    /** Ends it as if it had failed, because its checkpoints have been changed from outside. */
    public void invalidate() {
        isGivenUp = true;
        lose(ErrorCode.KAFKA_UNAVAILABLE.error("A checkpoint has been moved, so the partition is being read again."));
    }

    /** Opens the log on first use, so that a partition without tables costs no producer. */
    TransactionLog kafka() {
        requireLive();
        TransactionLog open = kafka;
        return open != null ? open : open();
    }

    /**
     * Commits a batch that was read from {@code from}, or its first lines, and returns what it has committed. Null,
     * with nothing written, if the table is no longer there.
     *
     * @param linger how long a small batch waits for others to share its transaction
     */
    @Nullable
    LineBatch commit(@Nullable Checkpoint from, LineBatch batch, Duration linger) {
        return commits.commit(from, batch, linger).orElse(null);
    }

    /** A transaction under way is ended or aborted. */
    @Override
    public void close() {
        isGivenUp = true;
        end(ErrorCode.KAFKA_UNAVAILABLE.error("The table is being handed over."));
    }

    private synchronized TransactionLog open() {
        try {
            requireLive();
            TransactionLog open = kafka;
            if (open == null) {
                open = opener.get();
                kafka = open;
                if (hasEnded()) {
                    open.close();
                }
            }
            requireLive();
            return open;
        } catch (DeltafeedException e) {
            lose(e);
            throw e;
        }
    }

    private void requireLive() {
        DeltafeedException reason = ending.get();
        if (reason != null) {
            throw reason;
        }
    }

    private void lose(DeltafeedException reason) {
        if (end(reason)) {
            onLost.accept(reason);
        }
    }

    private boolean end(DeltafeedException reason) {
        boolean first = ending.compareAndSet(null, reason);
        TransactionLog open = kafka;
        if (first && open != null) {
            open.close();
        }
        return first;
    }
}
