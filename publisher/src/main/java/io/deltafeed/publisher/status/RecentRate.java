package io.deltafeed.publisher.status;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;

/** Records per second over the last five minutes, in steps of five seconds. Thread-safe. */
final class RecentRate {
    private static final int STEPS = 60;
    private static final long STEP_MILLIS = 5000;

    /** The records of each step that had any. Most tables of a large lake have few such steps. */
    private final NavigableMap<Long, Long> recordsByStep = new TreeMap<>();

    synchronized void add(long count, long nowMillis) {
        long step = nowMillis / STEP_MILLIS;
        recordsByStep.merge(step, count, Long::sum);
        recordsByStep.headMap(step - STEPS).clear();
    }

    /** Oldest first. The step under way is left out, since it would always look like a slump. */
    synchronized List<Double> perSecond(long nowMillis) {
        long first = nowMillis / STEP_MILLIS - STEPS;
        List<Double> rates = new ArrayList<>(Collections.nCopies(STEPS, 0.0));
        recordsByStep
                .subMap(first, first + STEPS)
                .forEach((step, records) -> rates.set((int) (step - first), records * 1000.0 / STEP_MILLIS));
        return rates;
    }
}
