package io.deltafeed.publisher.status;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class RecentRateTest {
    private static final long START = 1_700_000_000_000L;

    private final RecentRate rate = new RecentRate();

    @Test
    void aStepShowsOnceItIsOver() {
        rate.add(20, START);
        rate.add(30, START + 4_999);

        assertThat(rate.perSecond(START + 4_999)).hasSize(60).containsOnly(0.0);
        assertThat(rate.perSecond(START + 5_000)).endsWith(0.0, 10.0);
        assertThat(rate.perSecond(START + 300_000)).startsWith(10.0, 0.0);
    }

    @Test
    void anOldStepNeitherShowsNorAddsToTheOneThatTakesItsPlace() {
        rate.add(50, START);
        assertThat(rate.perSecond(START + 310_000)).containsOnly(0.0);

        rate.add(5, START + 305_000);
        assertThat(rate.perSecond(START + 310_000)).endsWith(0.0, 1.0);
    }
}
