package io.deltafeed.core;

import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;

/** Makes threads, and waits for them. */
public final class Threads {

    private Threads() {}

    /** Daemon threads with the application's class loader, without which Hadoop finds nothing in the jar. */
    public static ThreadFactory named(String name) {
        AtomicInteger count = new AtomicInteger();
        return work -> {
            Thread thread = new Thread(work, "deltafeed-" + name + "-" + count.incrementAndGet());
            thread.setDaemon(true);
            thread.setContextClassLoader(Threads.class.getClassLoader());
            return thread;
        };
    }

    /** At most {@code maxThreads} threads, and none while idle. */
    public static ExecutorService pool(String name, int maxThreads) {
        ThreadPoolExecutor pool = new ThreadPoolExecutor(
                maxThreads, maxThreads, 30, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), named(name));
        pool.allowCoreThreadTimeOut(true);
        return pool;
    }

    /** A thread for each task, which ends after an idle minute. Once it is shut down, it drops new tasks. */
    public static ExecutorService unlimitedPool(String name) {
        return new ThreadPoolExecutor(
                0,
                Integer.MAX_VALUE,
                1,
                TimeUnit.MINUTES,
                new SynchronousQueue<>(),
                named(name),
                new ThreadPoolExecutor.DiscardPolicy());
    }

    /** Runs a task unless another thread has begun to, and gives its outcome as if it had run here. */
    public static <R> R runOrJoin(FutureTask<R> task) {
        task.run();
        return join(task);
    }

    /** Waits for work on another thread, and gives its outcome as if it had run here. */
    public static <R> R join(Future<R> work) {
        try {
            return work.get();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw ErrorCode.STORAGE_UNAVAILABLE.error("Reading was interrupted.", e);
        } catch (ExecutionException e) {
            if (e.getCause() instanceof Error error) {
                throw error;
            }
            throw e.getCause() instanceof RuntimeException failure ? failure : new IllegalStateException(e);
        }
    }

    /** Waits on a monitor that the caller holds, until the condition is true or {@link System#nanoTime} reaches the deadline. */
    public static void await(Object monitor, BooleanSupplier condition, long deadlineNanos) {
        try {
            while (!condition.getAsBoolean() && System.nanoTime() - deadlineNanos < 0) {
                TimeUnit.NANOSECONDS.timedWait(monitor, deadlineNanos - System.nanoTime());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new CancellationException("Waiting was interrupted.");
        }
    }
}
