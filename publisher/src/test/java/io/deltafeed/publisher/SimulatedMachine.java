package io.deltafeed.publisher;

import io.deltafeed.runtime.Machine;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.function.LongSupplier;

/** The threads and timers of one process. Nothing runs until the simulation picks it. */
public final class SimulatedMachine implements Machine {
    private record Timer(long dueNanos, long order, Runnable action) {}

    private final LongSupplier clock;
    private final int cores;
    private final List<Work> started = new ArrayList<>();
    private final PriorityQueue<Timer> timers =
            new PriorityQueue<>(Comparator.comparingLong(Timer::dueNanos).thenComparingLong(Timer::order));
    private long timersMade;

    public SimulatedMachine(LongSupplier clock, int cores) {
        this.clock = clock;
        this.cores = cores;
    }

    /** Runs a timer that is due, or else any step that has been started. Returns whether there was one. */
    public boolean runOne(Random random) {
        if (!timers.isEmpty() && timers.peek().dueNanos() <= nanoTime()) {
            timers.poll().action().run();
        } else if (!started.isEmpty()) {
            Optional.ofNullable(started.remove(random.nextInt(started.size())).run())
                    .ifPresent(this::start);
        } else {
            return false;
        }
        return true;
    }

    @Override
    public int cores() {
        return cores;
    }

    @Override
    public long nanoTime() {
        return clock.getAsLong();
    }

    @Override
    public void start(Work work) {
        started.add(work);
    }

    @Override
    public Alarm after(Duration delay, Runnable action) {
        Timer timer = new Timer(nanoTime() + delay.toNanos(), timersMade++, action);
        timers.add(timer);
        return () -> timers.remove(timer);
    }
}
