package io.deltafeed.publisher.rows;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.publisher.Rig;
import io.deltafeed.runtime.Machine;
import io.deltafeed.runtime.Scheduler;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class RoutineReadersTest {
    @AutoClose
    final Scheduler scheduler = new Scheduler(Machine.real());

    private final RoutineReaders crowd = new RoutineReaders();

    @Test
    void aPlaceIsGivenBackOnceHoweverOftenItsReaderLeaves() throws InterruptedException {
        // A closed scheduler rings no alarm, so no place is given back by time.
        scheduler.close();
        List<Runnable> leaving = fill();
        leaving.get(0).run();
        leaving.get(0).run();
        crowd.enter(scheduler.newLane("disk"));

        Thread waiting = new Thread(() -> crowd.enter(scheduler.newLane("disk")));
        waiting.start();
        Rig.await().until(() -> waiting.getState() == Thread.State.WAITING);

        leaving.get(1).run();
        waiting.join();
    }

    @Test
    void readersThatNeverLeaveHoldUpNoOther() {
        fill();

        assertThat(CompletableFuture.supplyAsync(this::fill)).succeedsWithin(Duration.ofMinutes(1));
    }

    private List<Runnable> fill() {
        return Stream.generate(() -> crowd.enter(scheduler.newLane("disk")))
                .limit(RoutineReaders.PLACES)
                .toList();
    }
}
