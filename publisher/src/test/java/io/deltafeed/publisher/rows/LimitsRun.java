package io.deltafeed.publisher.rows;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.publisher.Publisher;
import io.deltafeed.testkit.RandomTable;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.TreeMap;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Measures the rates under each limit, by the records' timestamps. It checks times, so it runs only when it is named. */
class LimitsRun {
    private static final long WINDOW_MILLIS = 3000;
    private static final int COMMITS = 15;

    @TempDir
    Path folder;

    @AutoClose
    RowsRig rows;

    @BeforeEach
    void createRig() {
        rows = new RowsRig(folder);
    }

    @ParameterizedTest
    @ValueSource(ints = {10, 500, 10_000})
    void rows(int perSecond) throws InterruptedException {
        rows.create("a", "maxRowsPerSecond", perSecond).append(25 * perSecond);

        runBesideSmallCommits();

        requireRate(perSecond, rows.records("a"), record -> 1);
    }

    @ParameterizedTest
    @ValueSource(ints = {20_000, 1_000_000})
    void bytes(int perSecond) throws InterruptedException {
        rows.rig.publisher.put("maxBytesPerSecond", perSecond);
        rows.create("a").append(perSecond / 20);
        rows.create("b").append(perSecond / 20);
        rows.rig.create("c").append(perSecond / 20);

        runBesideSmallCommits();

        requireRate(
                perSecond,
                Stream.of(
                                rows.records("a"),
                                rows.records("b"),
                                rows.rig.records("c"),
                                rows.records("small"),
                                rows.rig.records("small"))
                        .flatMap(List::stream)
                        .toList(),
                record -> record.serializedKeySize() + record.serializedValueSize());
    }

    private void runBesideSmallCommits() throws InterruptedException {
        RandomTable small = rows.create("small");
        Publisher running = rows.rig.start();
        rows.awaitVersion(running, "small", 1);
        List<Long> delays = new ArrayList<>();
        for (int i = 0; i < COMMITS; i++) {
            long version = small.append(1);
            long startNanos = System.nanoTime();
            rows.awaitVersion(running, "small", version);
            delays.add((System.nanoTime() - startNanos) / 1_000_000);
            Thread.sleep(900);
        }
        rows.rig.stop(running);
        Collections.sort(delays);
        System.out.printf(
                "LIMITS small commits: median %d ms, longest %d ms%n",
                delays.get(COMMITS / 2), delays.get(COMMITS - 1));
        assertThat(delays.get(COMMITS / 2)).isLessThan(500);
    }

    /** The first seconds count only towards the highest rate, since the tables start one after another. */
    private static void requireRate(
            long perSecond,
            List<ConsumerRecord<String, String>> records,
            ToLongFunction<ConsumerRecord<String, String>> units) {
        TreeMap<Long, Long> byMillis = new TreeMap<>();
        records.forEach(record -> byMillis.merge(record.timestamp(), units.applyAsLong(record), Long::sum));
        double lowest = Double.MAX_VALUE;
        double highest = 0;
        for (long from = byMillis.firstKey(); from + WINDOW_MILLIS <= byMillis.lastKey(); from += 10) {
            double share = byMillis.subMap(from, from + WINDOW_MILLIS).values().stream()
                            .mapToLong(Long::longValue)
                            .sum()
                    * 1000.0
                    / WINDOW_MILLIS
                    / perSecond;
            lowest = from < byMillis.firstKey() + WINDOW_MILLIS ? lowest : Math.min(lowest, share);
            highest = Math.max(highest, share);
        }
        System.out.printf(
                "LIMITS %d a second: three seconds have %.2f to %.2f of the limit%n", perSecond, lowest, highest);
        assertThat(List.of(lowest, highest))
                .allSatisfy(share -> assertThat(share).isBetween(0.75, 1.25));
    }
}
