package io.deltafeed.publisher.lines;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.Threads;
import io.deltafeed.log.DeltaTable;
import io.deltafeed.log.LogHead;
import io.deltafeed.log.Pace;
import io.deltafeed.publisher.table.PublishedTable;
import io.deltafeed.runtime.Machine;
import io.deltafeed.runtime.Workload;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One table's wait among thousands that need a step at once, as after a start or a takeover. It looks at the log, and then
 * takes its turn among routine work. A commit that is recent, or comes meanwhile, goes first. Thread-safe.
 */
final class QueuedWait implements Machine.Alarm {
    private final DeltaTable log;
    private final Pace pace;
    private final Consumer<Supplier<LogHead>> onCommit;
    private final BiConsumer<QueuedWait, Supplier<LogHead>> onTurn;
    private final long queuedMillis = System.currentTimeMillis();
    private final CompletableFuture<Void> cancellation = new CompletableFuture<>();

    private QueuedWait(
            DeltaTable log,
            Pace pace,
            Consumer<Supplier<LogHead>> onCommit,
            BiConsumer<QueuedWait, Supplier<LogHead>> onTurn) {
        this.log = log;
        this.pace = pace;
        this.onCommit = onCommit;
        this.onTurn = onTurn;
    }

    /**
     * Returns at once. Each callback is given the log's head, or the failure to find it.
     *
     * @param onCommit must not block
     * @param onTurn takes the step; it is called also if the wait has been cancelled since the look
     */
    static QueuedWait begin(
            PublishedTable table,
            Lease lease,
            Pace pace,
            Consumer<Supplier<LogHead>> onCommit,
            BiConsumer<QueuedWait, Supplier<LogHead>> onTurn) {
        QueuedWait wait = new QueuedWait(table.deltaLog(), pace, onCommit, onTurn);
        wait.amongRoutineWork(() -> {
            expectCheckpoint(table, lease);
            wait.whenHeadDiffers(null, wait::looked);
        });
        return wait;
    }

    @Override
    public void cancel() {
        cancellation.complete(null);
    }

    /** The log's listing can start at the checkpoint, which spares a call for the log's own hint. */
    private static void expectCheckpoint(PublishedTable table, Lease lease) {
        try {
            Optional.ofNullable(lease.kafka().checkpoint(table.name()))
                    .ifPresent(at -> table.deltaLog().expectVersion(at.version()));
        } catch (DeltafeedException e) {
            // The table's first step meets this failure too, and reports it.
        }
    }

    /** @param head null if the look has failed */
    private void looked(@Nullable LogHead head, Supplier<LogHead> outcome) {
        if (head != null && head.isRecentAt(queuedMillis)) {
            onCommit.accept(outcome);
            return;
        } else if (head != null) {
            whenHeadDiffers(head, (next, news) -> onCommit.accept(news));
        }
        amongRoutineWork(() -> onTurn.accept(this, outcome));
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The table's step meets the failure of a look.
    private void whenHeadDiffers(@Nullable LogHead seen, BiConsumer<@Nullable LogHead, Supplier<LogHead>> action) {
        if (cancellation.isDone()) {
            return;
        }
        CompletableFuture<LogHead> next = log.nextHead(seen, pace);
        cancellation.thenRun(() -> next.cancel(false));
        next.whenComplete((head, failure) -> {
            if (!cancellation.isDone()) {
                action.accept(head, () -> Threads.join(next));
            }
        });
    }

    private void amongRoutineWork(Runnable step) {
        log.lane().blocking(Workload.ROUTINE).execute(step);
    }
}
