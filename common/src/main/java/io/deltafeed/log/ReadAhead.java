package io.deltafeed.log;

import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Sequence;
import io.deltafeed.core.Threads;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Reads a sequence's next values in parallel, and yields them, and their failures, in order. All sequences share the
 * threads and a budget of bytes. Neither is ever waited for: a consumer does the read itself if nobody has begun it,
 * so a stalled client or a slow store costs the others their head start and no more.
 */
final class ReadAhead implements AutoCloseable {
    private static final int THREADS = 64;
    private static final int MAX_WINDOW = 32;

    private final ExecutorService threads = Threads.pool("read", THREADS);
    private final Semaphore budget;
    private final int maxBytesPerSequence;

    ReadAhead(int budgetBytes) {
        this.budget = new Semaphore(budgetBytes);
        this.maxBytesPerSequence = budgetBytes / 4;
    }

    /** @param bytes what a result will hold in memory, or 0 if it is at hand and needs no thread */
    <T, R> Sequence<R> map(Sequence<T> sources, ToIntFunction<T> bytes, Function<T, R> read) {
        return new Window<>(sources, bytes, read);
    }

    @Override
    public void close() {
        threads.shutdown();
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

    private record Read<R>(FutureTask<R> task, int reservedBytes) {}

    private final class Window<T, R> implements Sequence<R> {
        private final Sequence<T> sources;
        private final ToIntFunction<T> bytes;
        private final Function<T, R> read;
        private final Deque<Read<R>> reads = new ArrayDeque<>();
        /** Starts small, so that a consumer that wants few values causes few reads. */
        private int width = 1;

        private int reservedBytes;
        private boolean sourcesEnded;

        Window(Sequence<T> sources, ToIntFunction<T> bytes, Function<T, R> read) {
            this.sources = sources;
            this.bytes = bytes;
            this.read = read;
        }

        @Override
        public @Nullable R next() {
            while (!sourcesEnded && reads.size() < width && reservedBytes < maxBytesPerSequence) {
                extend();
            }
            width = Math.min(width * 2, MAX_WINDOW);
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
                        0));
                return;
            }
            if (source == null) {
                sourcesEnded = true;
                return;
            }
            FutureTask<R> task = new FutureTask<>(() -> read.apply(source));
            int wanted = bytes.applyAsInt(source);
            boolean inBackground = wanted > 0 && !reads.isEmpty() && !threads.isShutdown() && budget.tryAcquire(wanted);
            reads.add(new Read<>(task, inBackground ? wanted : 0));
            if (inBackground) {
                reservedBytes += wanted;
                threads.execute(task);
            }
        }

        private void release(Read<R> done) {
            reservedBytes -= done.reservedBytes();
            budget.release(done.reservedBytes());
        }
    }
}
