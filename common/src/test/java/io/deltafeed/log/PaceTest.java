package io.deltafeed.log;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;

class PaceTest {
    private static final Duration INTERVAL = Duration.ofMillis(250);
    private static final Duration LIST_INTERVAL = Duration.ofMinutes(5);

    /** Polls a table that never changes, and returns how long it had been quiet at each listing. */
    private static List<Duration> listings(Pace pace, Duration span, List<Duration> polls) {
        List<Duration> listings = new ArrayList<>(List.of(Duration.ZERO));
        for (Duration quiet = Duration.ZERO; quiet.compareTo(span) < 0; ) {
            quiet = quiet.plus(pace.afterQuiet(quiet));
            polls.add(quiet);
            if (pace.needsListing(quiet, quiet.minus(listings.get(listings.size() - 1)))) {
                listings.add(quiet);
            }
        }
        return listings;
    }

    @Test
    void aBusyTableIsListedAtEveryPoll() {
        List<Duration> polls = new ArrayList<>();

        assertThat(listings(Pace.slowing(INTERVAL, LIST_INTERVAL), INTERVAL.multipliedBy(20), polls))
                .containsAll(polls)
                .hasSize(21);
    }

    @Test
    void aQuietTableIsListedWithinItsQuietAndWithinTheListInterval() {
        Pace pace = Pace.slowing(INTERVAL, LIST_INTERVAL);
        List<Duration> listings = listings(pace, Duration.ofDays(1), new ArrayList<>());

        for (int i = 1; i < listings.size(); i++) {
            Duration quiet = listings.get(i - 1);
            Duration promised = Collections.min(List.of(quiet, LIST_INTERVAL)).plus(pace.afterQuiet(listings.get(i)));
            assertThat(listings.get(i).minus(quiet)).isLessThanOrEqualTo(promised);
        }
        assertThat(listings).hasSizeLessThan(24 * 12 + 30);
    }

    @Test
    void theDormantTablesOfAStoreArePolledNoMoreOftenThanAThousandWouldBe() {
        Pace pace = Pace.slowing(INTERVAL, LIST_INTERVAL);

        assertThat(pace.isDormant(Duration.ofSeconds(99))).isFalse();
        assertThat(pace.isDormant(Duration.ofSeconds(100))).isTrue();
        assertThat(pace.whileDormant(1)).isEqualTo(pace.whileDormant(1000)).isEqualTo(Duration.ofSeconds(5));
        assertThat(pace.whileDormant(10_000)).isEqualTo(Duration.ofSeconds(50));
        assertThat(Pace.steady(INTERVAL).whileDormant(10_000)).isEqualTo(INTERVAL);
    }

    @Test
    void aListIntervalOfZeroListsAtEveryPoll() {
        List<Duration> polls = new ArrayList<>();

        assertThat(listings(Pace.slowing(INTERVAL, Duration.ZERO), Duration.ofHours(1), polls))
                .containsAll(polls);
    }
}
