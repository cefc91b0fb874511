package io.deltafeed.publisher.status;

import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * How fast a value has grown over the last ten seconds. It counts from the first step in that time, so neither the wait
 * before that step nor its size passes for speed. Not thread-safe.
 */
final class Speed {
    private static final long WINDOW_MILLIS = 10_000;
    private static final long SHORTEST_MILLIS = 2000;
    private static final long STEP_MILLIS = 250;

    private record Step(long millis, double value) {}

    private final Deque<Step> steps = new ArrayDeque<>();
    private long lastStepMillis;

    void stepTo(double value, long nowMillis) {
        forgetOldSteps(nowMillis);
        lastStepMillis = nowMillis;
        if (steps.isEmpty() || nowMillis - steps.getLast().millis() >= STEP_MILLIS) {
            steps.add(new Step(nowMillis, value));
        }
    }

    /** It is 0 without a recent step, and null while the steps are too few or too close to tell. */
    @Nullable
    Double perSecond(double valueNow, long nowMillis) {
        forgetOldSteps(nowMillis);
        if (steps.isEmpty()) {
            return 0.0;
        }
        Step first = steps.getFirst();
        long spanMillis = lastStepMillis - first.millis();
        if (steps.size() < 2 || spanMillis < SHORTEST_MILLIS) {
            return null;
        }
        // The wait for the next step counts only once it is longer than usual.
        long overdueMillis = Math.max(0, nowMillis - lastStepMillis - spanMillis / (steps.size() - 1));
        return (valueNow - first.value()) * 1000 / (spanMillis + overdueMillis);
    }

    private void forgetOldSteps(long nowMillis) {
        // Steps from the future are those of a clock that has been set back.
        steps.removeIf(step -> nowMillis - step.millis() > WINDOW_MILLIS || step.millis() > nowMillis);
    }
}
