package io.deltafeed.export;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class ProgressTest {
    private final List<String> notes = new ArrayList<>();

    private void work(boolean eventsAreSeen, int eventsPerSecond) {
        Progress progress = new Progress(notes::add, eventsAreSeen, 0);
        for (int second = 1; second <= 10; second++) {
            progress.add(eventsPerSecond, second, 20, Duration.ofSeconds(second).toNanos());
        }
    }

    @Test
    void beginsAfterAWhileAndThenComesNowAndThen() {
        work(false, 1000);

        assertThat(notes)
                .containsExactly(
                        "Reading version 3 of 20; 3,000 events so far.",
                        "Reading version 8 of 20; 8,000 events so far.");
    }

    @Test
    void aPersonWhoSeesTheEventsIsToldOnlyWhileThereAreNone() {
        work(true, 1);
        assertThat(notes).isEmpty();

        work(true, 0);
        assertThat(notes).hasSize(2);
    }
}
