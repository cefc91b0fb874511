package io.deltafeed.publisher.lines;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.Threads;
import io.deltafeed.publisher.table.Checkpoint;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Commits the batches of one partition's tables in the order of their coming. Small batches that have had to wait share
 * a transaction, since Kafka's work is nearly the same for one as for twenty. Thread-safe.
 */
final class CommitQueue {
    private static final int MAX_SHARING_BYTES = 16 << 10;

    private static final class Request {
        final @Nullable Checkpoint from;
        final LineBatch batch;
        final CompletableFuture<Optional<LineBatch>> outcome = new CompletableFuture<>();
        boolean mayShare;

        Request(@Nullable Checkpoint from, LineBatch batch) {
            this.from = from;
            this.batch = batch;
            this.mayShare = batch.bytes() <= MAX_SHARING_BYTES;
        }
    }

    private final Supplier<TransactionLog> kafka;
    private final Consumer<DeltafeedException> onUnknownOutcome;
    private final Deque<Request> waiting = new ConcurrentLinkedDeque<>();

    /** Its holder commits for all who wait. It is fair, so that a table with a backlog takes turns with the others. */
    private final Lock turn = new ReentrantLock(true);

    /** @param onUnknownOutcome must make {@code kafka} fail from then on */
    CommitQueue(Supplier<TransactionLog> kafka, Consumer<DeltafeedException> onUnknownOutcome) {
        this.kafka = kafka;
        this.onUnknownOutcome = onUnknownOutcome;
    }

    /** See {@link Lease#commit}. */
    Optional<LineBatch> commit(@Nullable Checkpoint from, LineBatch batch, Duration linger) {
        Request own = new Request(from, batch);
        waiting.add(own);
        if (own.mayShare && !linger.isZero()) {
            LockSupport.parkNanos(linger.toNanos());
        }
        turn.lock();
        try {
            while (!own.outcome.isDone()) {
                commitTogether(nextGroup());
            }
        } finally {
            turn.unlock();
        }
        return Threads.join(own.outcome);
    }

    /** A table has one batch in a group at most, since a second must be judged by the checkpoint after the first. */
    private List<Request> nextGroup() {
        Request first = waiting.remove();
        List<Request> group = new ArrayList<>(List.of(first));
        Set<String> tables = new HashSet<>(Set.of(first.batch.table()));
        while (first.mayShare
                && !waiting.isEmpty()
                && waiting.element().mayShare
                && tables.add(waiting.element().batch.table())) {
            group.add(waiting.remove());
        }
        return group;
    }

    private void commitTogether(List<Request> group) {
        try {
            TransactionLog open = kafka.get();
            for (Request request : group) {
                if (!Objects.equals(open.checkpoint(request.batch.table()), request.from)) {
                    request.outcome.complete(Optional.empty());
                }
            }
            List<Request> due = undecided(group);
            List<LineBatch> committed = due.isEmpty()
                    ? List.of()
                    : open.commit(due.stream().map(request -> request.batch).toList());
            for (int i = 0; i < committed.size(); i++) {
                due.get(i).outcome.complete(Optional.of(committed.get(i)));
            }
        } catch (RuntimeException | Error e) {
            failed(undecided(group), e);
        }
        List<Request> left = undecided(group);
        for (int i = left.size() - 1; i >= 0; i--) {
            waiting.addFirst(left.get(i));
        }
    }

    private void failed(List<Request> requests, Throwable failure) {
        if (failure instanceof DeltafeedException known && known.isPassing()) {
            onUnknownOutcome.accept(known);
        } else if (failure instanceof DeltafeedException && requests.size() > 1) {
            // Nothing was written. Each tries alone, so that a refusal stops only the table that it is about.
            requests.forEach(request -> request.mayShare = false);
            return;
        }
        requests.forEach(request -> request.outcome.completeExceptionally(failure));
    }

    private static List<Request> undecided(List<Request> group) {
        return group.stream().filter(request -> !request.outcome.isDone()).toList();
    }
}
