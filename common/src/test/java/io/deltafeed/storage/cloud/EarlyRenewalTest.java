package io.deltafeed.storage.cloud;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.storage.spi.UrlTerms;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;

/** Callers that meet in a renewal. Here credentials are nothing but the time at which they end. */
class EarlyRenewalTest {
    private static final Instant NOW = Instant.EPOCH;
    private static final Instant SOON = NOW.plusSeconds(300);
    private static final Instant LATE = NOW.plusSeconds(3600);

    private final EarlyRenewal<Instant> renewal = new EarlyRenewal<>(end -> end);
    private final CompletableFuture<Void> asked = new CompletableFuture<>();
    private final CompletableFuture<Instant> answer = new CompletableFuture<>();

    private Instant sign() {
        return renewal.covering(new UrlTerms(NOW, LATE).minimum(), SOON, () -> {
            assertThat(asked.complete(null)).as("the issuer is asked once").isTrue();
            return answer.join();
        });
    }

    private FutureTask<Instant> startRenewal() {
        FutureTask<Instant> first = new FutureTask<>(this::sign);
        new Thread(first).start();
        asked.join();
        return first;
    }

    @Test
    void anIssuerThatHangsHoldsUpOnlyOneCaller() throws Exception {
        FutureTask<Instant> first = startRenewal();
        assertThat(sign()).isEqualTo(SOON);
        answer.complete(LATE);
        assertThat(first.get()).isEqualTo(LATE);
        assertThat(sign()).isEqualTo(LATE);
    }

    @Test
    void aSecondCallerGetsWhatTheFirstIsFetching() throws Exception {
        FutureTask<Instant> first = startRenewal();
        FutureTask<Instant> second = new FutureTask<>(this::sign);
        Thread waiting = new Thread(second);
        waiting.start();
        while (waiting.getState() != Thread.State.TIMED_WAITING && !second.isDone()) {
            Thread.onSpinWait();
        }
        answer.complete(LATE);
        assertThat(second.get()).isEqualTo(first.get()).isEqualTo(LATE);
    }
}
