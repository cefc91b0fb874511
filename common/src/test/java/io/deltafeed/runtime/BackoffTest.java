package io.deltafeed.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import java.time.Duration;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class BackoffTest {
    private final DeltafeedException stop = ErrorCode.SPILL_FAILED.error("The disk is full.");

    @Test
    void aStopAfterALongSortRestsUpToTenTimesAsLong() {
        assertThat(IntStream.of(1, 2, 3, 4, 5, 1000)
                        .mapToObj(failures -> Backoff.after(stop, failures, Duration.ofMinutes(2))
                                .toMinutes()))
                .containsExactly(2L, 4L, 8L, 16L, 20L, 20L);
        assertThat(Backoff.after(stop, 1000, Duration.ofDays(1))).hasHours(1);
    }

    @Test
    void aStopThatIsFoundAtOnceIsLookedAtEveryHalfMinute() {
        assertThat(Backoff.after(stop, 1, Duration.ofMillis(5))).hasMillis(500);
        assertThat(Backoff.after(stop, 1000, Duration.ofMillis(5))).hasSeconds(30);
    }

    @Test
    void aTransientFaultIsRetriedSoonHoweverLongTheAttemptHung() {
        DeltafeedException outage = ErrorCode.STORAGE_UNAVAILABLE.error("Storage is down.");

        assertThat(Backoff.after(outage, 1000, Duration.ofHours(1))).hasSeconds(10);
    }
}
