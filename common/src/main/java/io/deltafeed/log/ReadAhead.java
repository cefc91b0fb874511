package io.deltafeed.log;

import io.deltafeed.core.Sequence;
import io.deltafeed.runtime.Lane;
import io.deltafeed.runtime.MemoryBudget;
import io.deltafeed.runtime.Prefetch;
import io.deltafeed.runtime.Workload;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/** Works out a sequence's next values in parallel, and yields them, and their failures, in order. */
final class ReadAhead {
    private static final int MAX_DOWNLOADS = 32;
    private static final int STEPS_PER_CORE = 4;
    private static final long MAX_BYTES = 24 << 20;

    /** Shared by all sequences. It is capped, since a paused sequence cannot give its part back. */
    private final MemoryBudget.Account account;

    private final long maxBytes;

    ReadAhead(MemoryBudget budget) {
        this.account = budget.newAccount();
        this.maxBytes = Math.min(MAX_BYTES, budget.capacityBytes() / 8);
    }

    /** @param bytes what a result will hold in memory, or 0 if it is at hand and needs no thread */
    <T, R> Sequence<R> download(Lane lane, Sequence<T> sources, ToIntFunction<T> bytes, Function<T, R> read) {
        return new Window<>(wanted -> lane.downloading(Workload.BACKLOG, wanted), MAX_DOWNLOADS, sources, bytes, read);
    }

    /** For work that needs a core, and so gains nothing from more than a few steps for each. */
    <T, R> Sequence<R> compute(Lane lane, Sequence<T> sources, ToIntFunction<T> bytes, Function<T, R> work) {
        return new Window<>(
                wanted -> lane.computing(Workload.BACKLOG), STEPS_PER_CORE * lane.cores(), sources, bytes, work);
    }

    private record Read<R>(Prefetch<R> value, int bytes) {}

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
            pendingBytes -= first.bytes();
            return first.value().get();
        }

        @Override
        public void close() {
            reads.forEach(unwanted -> unwanted.value().discard());
            reads.clear();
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
                        new Prefetch<>(account, () -> {
                            throw failure;
                        }),
                        0));
                return;
            }
            if (source == null) {
                sourcesEnded = true;
                return;
            }
            Prefetch<R> value = new Prefetch<>(account, () -> read.apply(source));
            int wanted = bytes.applyAsInt(source);
            if (wanted > 0 && !reads.isEmpty() && account.heldBytes() + wanted <= maxBytes) {
                value.start(executorFor.apply(wanted), wanted);
            }
            reads.add(new Read<>(value, wanted));
            pendingBytes += wanted;
        }
    }
}
