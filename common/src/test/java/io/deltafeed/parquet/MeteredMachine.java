package io.deltafeed.parquet;

import com.sun.management.ThreadMXBean;
import io.deltafeed.runtime.Machine;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.Optional;

/** The real machine, which also counts what its steps allocate. That shows an allocation that the heap survives. */
final class MeteredMachine implements Machine {
    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

    private final Machine real = Machine.real();
    private long allocatedBytes;
    private int running;

    /** What the work allocates on this thread, and in the steps that it starts. Waits until all of those have ended. */
    long bytesAllocatedBy(Runnable work) throws InterruptedException {
        long before = THREADS.getCurrentThreadAllocatedBytes();
        work.run();
        long here = THREADS.getCurrentThreadAllocatedBytes() - before;
        synchronized (this) {
            while (running > 0) {
                wait();
            }
            long inSteps = allocatedBytes;
            allocatedBytes = 0;
            return here + inSteps;
        }
    }

    @Override
    public int cores() {
        return real.cores();
    }

    @Override
    public long nanoTime() {
        return real.nanoTime();
    }

    @Override
    public synchronized void start(Work work) {
        running++;
        real.start(() -> {
            long before = THREADS.getCurrentThreadAllocatedBytes();
            try {
                Optional.ofNullable(work.run()).ifPresent(this::start);
                return null;
            } finally {
                ended(THREADS.getCurrentThreadAllocatedBytes() - before);
            }
        });
    }

    @Override
    public Alarm after(Duration delay, Runnable action) {
        return real.after(delay, action);
    }

    private synchronized void ended(long bytes) {
        allocatedBytes += bytes;
        running--;
        notifyAll();
    }
}
