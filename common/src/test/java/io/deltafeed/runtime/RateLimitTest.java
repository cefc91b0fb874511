package io.deltafeed.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Senders on a simulated clock, which ask as the publisher does: ten times a second, and some time before they send. */
class RateLimitTest {
    private static final long MILLI = 1_000_000;

    private long nowMillis;

    private record Sent(long millis, int sender, long units) {}

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 7, 40})
    void anyThreeSecondsAreWithinAQuarterOfTheLimitAndBacklogsShareItEvenly(int backlogs) {
        for (int seed = 0; seed < 10; seed++) {
            long perSecond = 100L << seed;
            List<Sent> sent = run(perSecond, backlogs, new Random(seed), new ArrayList<>());

            for (long from = 1000; from < 27_000; from += 70) {
                long start = from;
                assertThat(sum(sent, each -> each.millis() >= start && each.millis() < start + 3000))
                        .as("seed %d from %d ms", seed, from)
                        .isCloseTo(3 * perSecond, withinPercentage(25));
            }
            for (int i = 0; i < backlogs; i++) {
                int sender = i;
                assertThat(sum(sent, each -> each.sender() == sender)).isGreaterThan(30 * perSecond / backlogs / 3);
            }
        }
    }

    @Test
    void aSmallCommitDoesNotWaitBehindBacklogs() {
        List<Long> waits = new ArrayList<>();

        run(10_000, 20, new Random(1), waits);

        assertThat(waits).hasSizeGreaterThan(20).allMatch(millis -> millis <= 100);
    }

    @Test
    void aNewLimitForgivesTheDebtOfARecordThatWasFarTooLargeForTheOldOne() {
        RateLimit limit = new RateLimit(Optional.of(1L), () -> nowMillis * MILLI);
        RateLimit.Sender sender = limit.newSender();
        sender.spend(1_000_000);
        nowMillis += 1000;
        assertThat(sender.mayStart()).isFalse();

        limit.set(Optional.of(1000L));
        nowMillis += 300;

        assertThat(sender.mayStart()).isTrue();
    }

    /** Beside the backlogs, a table commits one unit each second. Its waits go into the list. */
    private List<Sent> run(long perSecond, int backlogs, Random random, List<Long> waits) {
        nowMillis = 0;
        RateLimit limit = new RateLimit(Optional.of(perSecond), () -> nowMillis * MILLI);
        List<RateLimit.Sender> senders =
                Stream.generate(limit::newSender).limit(backlogs + 1).toList();
        long[] sendsAt = new long[backlogs];
        long committedAt = -1;
        List<Sent> sent = new ArrayList<>();
        for (nowMillis = 1; nowMillis < 30_000; nowMillis++) {
            for (int i = 0; i < backlogs; i++) {
                RateLimit.Sender sender = senders.get(i);
                if (sendsAt[i] == nowMillis && sender.mayStart()) {
                    long units = Math.max(1, sender.room());
                    sender.spend(units);
                    sent.add(new Sent(nowMillis, i, units));
                } else if (nowMillis % 100 == 0 && sendsAt[i] < nowMillis && sender.mayStart()) {
                    sendsAt[i] = nowMillis + 5 + random.nextInt(80);
                }
            }
            committedAt = nowMillis % 1000 == 0 && nowMillis > 2000 ? nowMillis : committedAt;
            if (committedAt >= 0 && senders.get(backlogs).mayStart()) {
                senders.get(backlogs).spend(1);
                waits.add(nowMillis - committedAt);
                committedAt = -1;
            }
        }
        return sent;
    }

    private static long sum(List<Sent> sent, Predicate<Sent> which) {
        return sent.stream().filter(which).mapToLong(Sent::units).sum();
    }
}
