package io.deltafeed.publisher.rows;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.deltafeed.publisher.rows.RowSimulation.Fault;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** {@code -Dsimulation.faults=N} runs longer, and {@code -Dsimulation.seed=N} starts from another seed. */
class RowSimulationTest {
    private static final int FAULTS = Integer.getInteger("simulation.faults", 500);
    private static final long FIRST_SEED = Long.getLong("simulation.seed", 0);
    private static final int SEEDS_PER_LAKE = 25;
    private static final long TINY_BUDGET_BYTES = 64 << 10;
    private static final long AMPLE_BUDGET_BYTES = 16 << 20;
    private static final Map<Long, List<SimulatedRows>> LAKES = new HashMap<>();

    @TempDir
    static Path folder;

    @Test
    @Timeout(value = 1, unit = TimeUnit.HOURS)
    void eachTopicIsAlwaysAPrefixOfItsEventsAndEveryHealthyTableAdvancesWithinTheBudget() {
        Map<Fault, Integer> faults = new EnumMap<>(Fault.class);
        int contested = 0;
        long seed = FIRST_SEED;
        for (; faults.values().stream().mapToInt(Integer::intValue).sum() < FAULTS; seed++) {
            RowSimulation run =
                    run(seed, TINY_BUDGET_BYTES << (seed % 3 * (seed % 4)), EnumSet.allOf(Fault.class), true);
            run.faults.forEach((fault, count) -> faults.merge(fault, count, Integer::sum));
            contested += run.sawContestedBudget ? 1 : 0;
        }
        System.out.printf(
                "Simulated rows for seeds %d to %d, %d with waits for memory: %s%n",
                FIRST_SEED, seed - 1, contested, faults);
        assertThat(faults).containsOnlyKeys(Fault.values());
        assertThat(contested).isPositive();
        assertThat(LAKES.values())
                .allSatisfy(lake -> assertThat(lake)
                        .anyMatch(table -> !table.rejectedVersions().isEmpty()
                                && !table.events().isEmpty()));
    }

    @Test
    void aFailedTransactionCostsNoReading() {
        Set<Fault> failures = EnumSet.of(Fault.TRANSACTION_ABORTS, Fault.UNKNOWN_OUTCOME);
        int calmReads = run(0, AMPLE_BUDGET_BYTES, Set.of(), true).dataFileReads;

        Set<Fault> struck = EnumSet.noneOf(Fault.class);
        for (long seed = 0; seed < 6; seed++) {
            RowSimulation failing = run(seed, AMPLE_BUDGET_BYTES, failures, true);
            assertThat(failing.dataFileReads).isEqualTo(calmReads);
            struck.addAll(failing.faults.keySet());
        }
        assertThat(struck).isEqualTo(failures);
    }

    @Test
    void withoutFencingItFindsEventsRepeated() {
        assertThatThrownBy(() -> LongStream.range(0, 10)
                        .forEach(seed -> run(seed, TINY_BUDGET_BYTES, Set.of(Fault.REBALANCE), false)))
                .cause()
                .hasMessageContaining("prefix of the table's");
    }

    @Test
    void aSeedRepeatsItsRun() {
        RowSimulation first = run(7, TINY_BUDGET_BYTES, EnumSet.allOf(Fault.class), true);
        RowSimulation again = run(7, TINY_BUDGET_BYTES, EnumSet.allOf(Fault.class), true);

        assertThat(again.faults).isEqualTo(first.faults);
        assertThat(again.dataFileReads).isEqualTo(first.dataFileReads);
    }

    private static RowSimulation run(long seed, long budgetBytes, Set<Fault> faults, boolean fences) {
        List<SimulatedRows> tables = LAKES.computeIfAbsent(seed / SEEDS_PER_LAKE, RowSimulationTest::lake);
        RowSimulation simulation = new RowSimulation(tables, seed, budgetBytes, faults, fences);
        try {
            simulation.run();
            return simulation;
        } catch (AssertionError | RuntimeException e) {
            throw new AssertionError("-Dsimulation.seed=" + seed + " fails", e);
        }
    }

    /** {@code region} has two values, so as a key it gives each very many rows. */
    private static List<SimulatedRows> lake(long index) {
        Path lake = folder.resolve("lake-" + index);
        return List.of(
                new SimulatedRows(
                        lake.resolve("keyed"),
                        5 * index,
                        "rows: {keys: [id], progressTopic: progress, maxRowsPerSecond: 100}",
                        false),
                new SimulatedRows(lake.resolve("files"), 5 * index + 1, "feed: files, rows: {keys: [id]}", false),
                new SimulatedRows(
                        lake.resolve("repeated"),
                        5 * index + 2,
                        "feed: files, rows: {keys: [region], duplicateKeys: allow, progressTopic: progress}",
                        false),
                new SimulatedRows(
                        lake.resolve("unkeyed"),
                        5 * index + 3,
                        "rows: {progressTopic: progress, rejectsTopic: rejects}",
                        false),
                new SimulatedRows(
                        lake.resolve("snapshot"), 5 * index + 4, "rows: {keys: [id], progressTopic: progress}", true));
    }
}
