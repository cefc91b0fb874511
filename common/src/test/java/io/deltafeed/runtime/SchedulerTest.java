package io.deltafeed.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SchedulerTest {
    private final Deque<Runnable> started = new ArrayDeque<>();
    private final List<String> ran = new ArrayList<>();
    private long nowNanos;
    private boolean isSaturated;

    private final Scheduler scheduler = new Scheduler(new Machine() {
        @Override
        public int cores() {
            return 1;
        }

        @Override
        public long nanoTime() {
            return nowNanos;
        }

        @Override
        public boolean isSaturated() {
            return isSaturated;
        }

        @Override
        public void start(Work work) {
            started.add(() -> Optional.ofNullable(work.run()).ifPresent(this::start));
        }

        @Override
        public Alarm after(Duration delay, Runnable action) {
            throw new UnsupportedOperationException();
        }
    });

    @Test
    void tablesTakeTurnsHoweverManyStepsOneHas() {
        add(scheduler.newLane("disk").computing(Workload.BACKLOG), "a", 5);
        add(scheduler.newLane("disk").computing(Workload.BACKLOG), "b", 2);

        while (!started.isEmpty()) {
            assertThat(started).hasSize(1);
            started.remove().run();
        }
        assertThat(String.join("", ran)).isEqualTo("aababaa");
    }

    @Test
    void aStoreThatHangsAndABacklogHoldUpNothingElse() {
        add(scheduler.newLane("bucket").downloading(Workload.SMALL, 1), "hung", 1000);
        add(scheduler.newLane("bucket").blocking(Workload.SMALL), "hung", 1000);
        add(scheduler.newLane("disk").computing(Workload.BACKLOG), "long", 1000);
        assertThat(started).hasSizeLessThan(100);
        started.clear();

        Lane healthy = scheduler.newLane("disk");
        add(healthy.blocking(Workload.SMALL), "poll", 1);
        add(healthy.downloading(Workload.SMALL, 1), "download", 1);
        add(healthy.computing(Workload.SMALL), "decode", 1);
        List.copyOf(started).forEach(Runnable::run);
        assertThat(ran).containsExactly("poll", "download", "decode");
    }

    @Test
    void aCrowdOfRoutineStepsWidensUntilTheCoresAreBusy() {
        Lane first = scheduler.newLane("bucket");
        for (int table = 0; table < 1000; table++) {
            add(scheduler.newLane("bucket").blocking(Workload.ROUTINE), "start", 1);
        }
        assertThat(first.isSwamped()).isTrue();
        assertThat(scheduler.newLane("disk").isSwamped()).isFalse();

        assertThat(runningAfterAMinute()).isEqualTo(32);
        isSaturated = true;
        assertThat(runningAfterAMinute()).isEqualTo(3);
    }

    private int runningAfterAMinute() {
        for (int second = 0; second < 60; second++) {
            nowNanos += Duration.ofSeconds(1).toNanos();
            started.remove().run();
        }
        return started.size();
    }

    @Test
    void aDownloadLargerThanAllSlotsRunsAlone() {
        add(scheduler.newLane("bucket").downloading(Workload.BACKLOG, 1L << 30), "huge", 2);

        assertThat(started).hasSize(1);
        started.remove().run();
        assertThat(started).hasSize(1);
    }

    @Test
    void aStepThatThrowsGivesUpItsSlot() {
        Executor core = scheduler.newLane("disk").computing(Workload.BACKLOG);
        core.execute(() -> {
            throw new IllegalStateException();
        });
        add(core, "next", 1);

        assertThatIllegalStateException().isThrownBy(started.remove()::run);
        started.remove().run();
        assertThat(ran).containsExactly("next");
    }

    private void add(Executor queue, String name, int steps) {
        IntStream.range(0, steps).forEach(i -> queue.execute(() -> ran.add(name)));
    }
}
