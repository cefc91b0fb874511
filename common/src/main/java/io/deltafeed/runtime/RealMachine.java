package io.deltafeed.runtime;

import io.deltafeed.core.Threads;
import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** Its threads end when they are idle, so it needs no closing. */
final class RealMachine implements Machine {
    static final Machine INSTANCE = new RealMachine();

    private final Executor threads = Executors.newCachedThreadPool(Threads.named("step"));
    private final ScheduledThreadPoolExecutor timer = new ScheduledThreadPoolExecutor(1, Threads.named("timer"));

    private RealMachine() {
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
    public void start(Work first) {
        threads.execute(() -> {
            for (Work work = first; work != null; work = work.run()) {
                // An interrupt was meant for the step before.
                Thread.interrupted();
            }
        });
    }

    @Override
    public Alarm after(Duration delay, Runnable action) {
        Future<?> waiting = timer.schedule(action, delay.toNanos(), TimeUnit.NANOSECONDS);
        return () -> waiting.cancel(false);
    }
}
