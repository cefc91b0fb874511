package io.deltafeed.publisher.rows;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Feed;
import io.deltafeed.core.TableName;
import io.deltafeed.log.DeltaTable;
import io.deltafeed.log.DeltaTables;
import io.deltafeed.log.Start;
import io.deltafeed.publisher.GrowingLog;
import io.deltafeed.publisher.Rig;
import io.deltafeed.publisher.SimulatedMachine;
import io.deltafeed.rows.EventBatch;
import io.deltafeed.rows.RowCursor;
import io.deltafeed.rows.RowEvent;
import io.deltafeed.rows.RowOptions;
import io.deltafeed.rows.RowStream;
import io.deltafeed.rows.StreamPosition;
import io.deltafeed.runtime.HeapPlan;
import io.deltafeed.runtime.MemoryBudget;
import io.deltafeed.storage.TableFiles;
import io.deltafeed.testkit.RandomTable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * Sinks that know only {@link RowStream#follow}, on one thread, while their table grows, its store fails and their process
 * crashes. {@code -Dsimulation.faults=N} runs longer, and {@code -Dsimulation.seed=N} starts from another seed.
 */
class FollowSimulationTest {
    private static final int FAULTS = Integer.getInteger("simulation.faults", 500);
    private static final long FIRST_SEED = Long.getLong("simulation.seed", 0);
    private static final int LAST_VERSION = 12;
    private static final int SEEDS_PER_TABLE = 25;
    private static final int FAULTY_EVENTS = 4000;
    private static final RowOptions PLAIN = RowOptions.of(new TableName("s", "d", "t"));

    private enum Fault {
        CRASH,
        STORAGE_FAILS
    }

    private final Map<Fault, Integer> faults = new EnumMap<>(Fault.class);

    @TempDir
    Path folder;

    @Test
    @Timeout(value = 1, unit = TimeUnit.HOURS)
    void eachSinkGetsEveryEventOnceAndInOrder() {
        long seed = FIRST_SEED;
        for (; faults.values().stream().mapToInt(Integer::intValue).sum() < FAULTS; seed++) {
            try {
                new Run(table(seed / SEEDS_PER_TABLE), seed).run();
            } catch (AssertionError | RuntimeException e) {
                throw new AssertionError("-Dsimulation.seed=" + seed + " fails", e);
            }
        }
        System.out.printf("Simulated following for seeds %d to %d: %s%n", FIRST_SEED, seed - 1, faults);

        assertThat(faults).containsOnlyKeys(Fault.values());
    }

    private TableFiles table(long index) {
        Path root = folder.resolve("table-" + index);
        if (!Files.exists(root)) {
            RandomTable written = new RandomTable(root, index);
            written.append(100);
            while (written.latestVersion() < LAST_VERSION) {
                written.change(40);
            }
        }
        return Rig.filesAt(root);
    }

    private static String text(RowEvent event) {
        return SimulatedRows.text(event.key(), event.value());
    }

    /** It stores each event together with the cursor behind it. */
    private static final class Sink {
        final RowOptions options;
        final List<String> expected;
        final List<String> events = new ArrayList<>();
        RowCursor cursor;
        RowStream stream;

        Sink(RowOptions options, TableFiles files) {
            this.options = options;
            try (DeltaTables tables = new DeltaTables()) {
                DeltaTable table = tables.open(files);
                this.expected = RowStream.open(table, options, StreamPosition.before(table, 0), LAST_VERSION)
                        .events()
                        .<String>map(FollowSimulationTest::text)
                        .toList();
            }
        }

        boolean isComplete() {
            return cursor != null && cursor.position().completeVersion() == LAST_VERSION;
        }
    }

    private final class Run {
        final Random random;
        final TableFiles files;
        final List<Sink> sinks;
        final MemoryBudget budget;
        SimulatedMachine machine;
        long visibleVersion;
        long nowNanos;
        boolean isFaulty = true;

        Run(TableFiles files, long seed) {
            this.random = new Random(seed * 0x9E3779B97F4A7C15L);
            this.files = files;
            this.budget = new MemoryBudget(64 << 10 << random.nextInt(8));
            this.sinks = List.of(
                    new Sink(PLAIN, files),
                    new Sink(PLAIN.withKeys(List.of("id")).withFeed(Feed.FILES), files));
        }

        void run() {
            start();
            for (int i = 0; i < FAULTY_EVENTS && !sinks.stream().allMatch(Sink::isComplete); i++) {
                event();
            }
            isFaulty = false;
            visibleVersion = LAST_VERSION;
            for (long endNanos = nowNanos + Duration.ofMinutes(5).toNanos();
                    nowNanos < endNanos && !sinks.stream().allMatch(Sink::isComplete); ) {
                event();
            }
            stop();
            sinks.forEach(sink -> assertThat(sink.events).isEqualTo(sink.expected));
        }

        /** The sinks have a table each, and so share its follower. */
        void start() {
            machine = new SimulatedMachine(() -> nowNanos, 1 + random.nextInt(4));
            DeltaTables tables = new DeltaTables(new HeapPlan(budget, 1 << 20, 0), machine);
            for (Sink sink : sinks) {
                DeltaTable table = tables.open(GrowingLog.of(files, () -> visibleVersion, this::beforeStorageCall));
                sink.stream = sink.cursor == null
                        ? RowStream.follow(table, sink.options, Start.EARLIEST)
                        : RowStream.follow(table, sink.options, RowCursor.parse(sink.cursor.text()));
            }
        }

        void stop() {
            sinks.forEach(sink -> sink.stream.close());
            while (machine.runOne(random)) {
                assertThat(budget.usedBytes()).isLessThanOrEqualTo(budget.capacityBytes());
            }
            assertThat(budget.usedBytes()).as("memory that was never released").isZero();
        }

        void event() {
            if (visibleVersion < LAST_VERSION && random.nextInt(150) == 0) {
                visibleVersion++;
            } else if (random.nextInt(4) > 0) {
                boolean hasRun = machine.runOne(random);
                nowNanos += hasRun ? 100_000 : 50_000_000;
            } else if (!deliver(sinks.get(random.nextInt(sinks.size()))) || strikes(Fault.CRASH, 200)) {
                stop();
                start();
            }
        }

        /** Returns false if the process crashes inside the batch. */
        boolean deliver(Sink sink) {
            try (EventBatch batch = sink.stream.poll(Duration.ZERO)) {
                for (int i = 0; batch != null && i < batch.size(); i++) {
                    sink.events.add(text(batch.event(i)));
                    if (strikes(Fault.CRASH, 200)) {
                        sink.cursor = RowCursor.at(batch.positionAfter(i), sink.options);
                        return false;
                    }
                }
                sink.cursor = batch == null ? sink.cursor : RowCursor.at(batch.end(), sink.options);
                return true;
            }
        }

        void beforeStorageCall() {
            if (strikes(Fault.STORAGE_FAILS, 40)) {
                throw ErrorCode.STORAGE_UNAVAILABLE.error("Storage is down.");
            }
        }

        boolean strikes(Fault fault, int oneIn) {
            boolean strikes = isFaulty && random.nextInt(oneIn) == 0;
            if (strikes) {
                faults.merge(fault, 1, Integer::sum);
            }
            return strikes;
        }
    }
}
