package io.deltafeed.publisher.status;

import java.util.List;
import java.util.stream.LongStream;

/** Records per second over the last five minutes, in steps of five seconds. Thread-safe. */
final class RecentRate {
    private static final int STEPS = 60;
    private static final long STEP_MILLIS = 5000;

    /** A ring of the finished steps and the one under way, each with its number so that an old one is told apart. */
    private final long[] records = new long[STEPS + 1];

    private final long[] stepOfSlot = new long[STEPS + 1];

    synchronized void add(long count, long nowMillis) {
        long step = nowMillis / STEP_MILLIS;
        int slot = slot(step);
        records[slot] = count + (stepOfSlot[slot] == step ? records[slot] : 0);
        stepOfSlot[slot] = step;
    }

    /** Oldest first. The step under way is left out, since it would always look like a slump. */
    synchronized List<Double> perSecond(long nowMillis) {
        long current = nowMillis / STEP_MILLIS;
        return LongStream.range(current - STEPS, current)
                .mapToObj(step -> stepOfSlot[slot(step)] == step ? records[slot(step)] * 1000.0 / STEP_MILLIS : 0)
                .toList();
    }

    private int slot(long step) {
        return Math.floorMod(step, records.length);
    }
}
