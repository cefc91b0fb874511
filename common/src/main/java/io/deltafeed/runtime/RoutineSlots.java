package io.deltafeed.runtime;

import java.time.Duration;

/**
 * How many routine steps of one store run at once. In a large start, a distant store needs many to hide its latency. With a
 * near one, as many would only take the cores from fresh commits. So they grow until the cores are busy. Not thread-safe.
 */
final class RoutineSlots implements TurnQueue.Slots {
    /** With more tables than this waiting, a store is swamped. */
    static final int CROWD = 200;

    private static final int USUAL = 12;
    private static final int FEWEST = 3;
    private static final int MOST = 32;
    private static final Duration INTERVAL = Duration.ofMillis(200);

    private final Machine machine;
    private int slots = FEWEST;
    private long adjustedNanos;

    RoutineSlots(Machine machine) {
        this.machine = machine;
        this.adjustedNanos = machine.nanoTime();
    }

    @Override
    public int given(int waitingTables) {
        if (waitingTables <= CROWD) {
            return USUAL;
        } else if (machine.nanoTime() - adjustedNanos >= INTERVAL.toNanos()) {
            adjustedNanos = machine.nanoTime();
            slots = machine.isSaturated() ? Math.max(FEWEST, slots - 1) : Math.min(MOST, slots + 1);
        }
        return slots;
    }
}
