package io.deltafeed.log;

import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Sequence;
import io.deltafeed.runtime.Lane;
import io.deltafeed.runtime.MemoryBudget;
import io.deltafeed.runtime.Reservation;
import io.deltafeed.runtime.Shortage;
import io.deltafeed.runtime.Workload;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.FutureTask;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Reads a sequence's next values in parallel, and yields them, and their failures, in order. Neither a slot of the
 * scheduler nor memory is ever waited for: a consumer does the read itself if nobody has begun it, so a stalled client or
 * a slow store costs the others their head start and no more.
 */
final class ReadAhead implements AutoCloseable {
    private static final int MAX_DOWNLOADS = 32;
    private static final int STEPS_PER_CORE = 4;
    private static final long MAX_BYTES = 24 << 20;

    private final MemoryBudget budget;
    /** Shared by all sequences. It is capped, since a paused sequence cannot give its part back. */
    private final Reservation memory;

    private final long maxBytes;
    private volatile boolean closed;

    ReadAhead(MemoryBudget budget) {
        this.budget = budget;
        this.memory = budget.newAccount().newReservation();
        this.maxBytes = Math.min(MAX_BYTES, budget.capacityBytes() / 8);
    }

    /** @param bytes what a result will hold in memory, or 0 if it is at hand and needs no thread */
    <T, R> Sequence<R> download(Lane lane, Sequence<T> sources, ToIntFunction<T> bytes, Function<T, R> read) {
        return new Window<>(wanted -> lane.downloading(Workload.BACKLOG, wanted), MAX_DOWNLOADS, sources, bytes, read);
    }

    /** The same for work that needs a core, and so gains nothing from more than a few steps for each. */
    <T, R> Sequence<R> compute(Lane lane, Sequence<T> sources, ToIntFunction<T> bytes, Function<T, R> work) {
        return new Window<>(
                wanted -> lane.computing(Workload.BACKLOG), STEPS_PER_CORE * lane.cores(), sources, bytes, work);
    }

    @Override
    public void close() {
        closed = true;
    }

    private synchronized boolean tryReserve(int bytes) {
        if (closed || memory.bytes() + bytes > maxBytes || !budget.hasPlenty()) {
            return false;
        }
        try {
            memory.reserve(bytes);
            return true;
        } catch (Shortage takenMeanwhile) {
            return false;
        }
    }

    /** Runs a task unless another thread has begun to, and gives its outcome as if it had run here. */
    static <R> R result(FutureTask<R> task) {
        task.run();
        return outcome(task);
    }

    /** The same, for a task that another thread must run. */
    static <R> R outcome(FutureTask<R> task) {
        try {
            return task.get();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw ErrorCode.STORAGE_UNAVAILABLE.error("Reading the log was interrupted.", e);
        } catch (ExecutionException e) {
            if (e.getCause() instanceof Error error) {
                throw error;
            }
            throw e.getCause() instanceof RuntimeException failure ? failure : new IllegalStateException(e);
        }
    }

    private record Read<R>(FutureTask<R> task, int bytes, boolean isReserved) {}

    private final class Window<T, R> implements Sequence<R> {
        private final IntFunction<Executor> executorFor;
        private final int maxWidth;
        private final Sequence<T> sources;
        private final ToIntFunction<T> bytes;
        private final Function<T, R> read;
        private final Deque<Read<R>> reads = new ArrayDeque<>();
        /** Starts small, so that a consumer that wants few values causes few reads. */
        private int width = 1;

        private long pendingBytes;
        private boolean sourcesEnded;

        Window(
                IntFunction<Executor> executorFor,
                int maxWidth,
                Sequence<T> sources,
                ToIntFunction<T> bytes,
                Function<T, R> read) {
            this.executorFor = executorFor;
            this.maxWidth = maxWidth;
            this.sources = sources;
            this.bytes = bytes;
            this.read = read;
        }

        @Override
        public @Nullable R next() {
            while (!sourcesEnded && reads.size() < width && pendingBytes < maxBytes / 4) {
                extend();
            }
            width = Math.min(width * 2, maxWidth);
            Read<R> first = reads.poll();
            if (first == null) {
                return null;
            }
            try {
                return result(first.task());
            } finally {
                release(first);
            }
        }

        @Override
        public void close() {
            for (Read<R> unwanted = reads.poll(); unwanted != null; unwanted = reads.poll()) {
                unwanted.task().cancel(false);
                release(unwanted);
            }
            sourcesEnded = true;
            sources.close();
        }

        private void extend() {
            T source;
            try {
                source = sources.next();
            } catch (RuntimeException failure) {
                sourcesEnded = true;
                reads.add(new Read<>(
                        new FutureTask<>(() -> {
                            throw failure;
                        }),
                        0,
                        false));
                return;
            }
            if (source == null) {
                sourcesEnded = true;
                return;
            }
            FutureTask<R> task = new FutureTask<>(() -> read.apply(source));
            int wanted = bytes.applyAsInt(source);
            boolean inBackground = wanted > 0 && !reads.isEmpty() && tryReserve(wanted);
            reads.add(new Read<>(task, wanted, inBackground));
            pendingBytes += wanted;
            if (inBackground) {

                executorFor.apply(wanted).execute(task);
            }
        }

        private void release(Read<R> done) {
            pendingBytes -= done.bytes();
            memory.release(done.isReserved() ? done.bytes() : 0);
        }
    }
}
