package io.deltafeed.runtime;

import com.sun.management.OperatingSystemMXBean;
import io.deltafeed.core.Threads;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** Its threads end when it is closed, or have been idle for a minute. */
final class RealMachine implements Machine {
    private static final double SATURATED = 0.98;

    private final ExecutorService threads = Threads.unlimitedPool("step");
    private final ScheduledThreadPoolExecutor timer =
            new ScheduledThreadPoolExecutor(1, Threads.named("timer"), new ThreadPoolExecutor.DiscardPolicy());

    RealMachine() {
        timer.setRemoveOnCancelPolicy(true);
        timer.setKeepAliveTime(1, TimeUnit.MINUTES);
        timer.allowCoreThreadTimeOut(true);
    }

    @Override
    public int cores() {
        return Runtime.getRuntime().availableProcessors();
    }

    @Override
    public long nanoTime() {
        return System.nanoTime();
    }

    @Override
    public boolean isSaturated() {
        return ManagementFactory.getOperatingSystemMXBean() instanceof OperatingSystemMXBean system
                && system.getCpuLoad() > SATURATED;
    }

    @Override
    public void start(Work first) {
        threads.execute(() -> {
            Work work = first;
            while (work != null && !threads.isShutdown()) {
                work = work.run();
                // An interrupt was meant for that step.
                Thread.interrupted();
            }
        });
    }

    @Override
    public Alarm after(Duration delay, Runnable action) {
        Future<?> waiting = timer.schedule(action, delay.toNanos(), TimeUnit.NANOSECONDS);
        return () -> waiting.cancel(false);
    }

    @Override
    public void close() {
        timer.shutdownNow();
        threads.shutdownNow();
    }
}
