package io.deltafeed.publisher.lines;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** {@code -Dsimulation.faults=N} runs longer, and {@code -Dsimulation.seed=N} starts from another seed. */
class LineSimulationTest {
    private static final int FAULTS = Integer.getInteger("simulation.faults", 1500);
    private static final long FIRST_SEED = Long.getLong("simulation.seed", 0);

    @TempDir
    Path folder;

    @Test
    @Timeout(value = 1, unit = TimeUnit.HOURS)
    void theTopicIsAlwaysAPrefixOfTheChangesAndInTheEndAllOfThem() {
        Map<Simulation.Fault, Integer> faults = new EnumMap<>(Simulation.Fault.class);
        long seed = FIRST_SEED;
        for (; faults.values().stream().mapToInt(Integer::intValue).sum() < FAULTS; seed++) {
            run("fenced", seed, true).faults.forEach((fault, count) -> faults.merge(fault, count, Integer::sum));
        }

        System.out.println("Simulated seeds " + FIRST_SEED + " to " + (seed - 1) + ": " + faults);
        assertThat(faults).containsOnlyKeys(Simulation.Fault.values()).doesNotContainValue(0);
    }

    @Test
    void withoutFencingItFindsRecordsRepeated() {
        assertThatThrownBy(() -> run("unfenced", 0, false)).cause().hasMessageContaining("prefix of /changes");
    }

    @Test
    void aSeedRepeatsItsRun() {
        assertThat(run("first", 7, true).faults).isEqualTo(run("again", 7, true).faults);
    }

    private Simulation run(String name, long seed, boolean fences) {
        Simulation simulation = new Simulation(folder.resolve(name + seed), seed, fences);
        try {
            simulation.run();
            return simulation;
        } catch (AssertionError | RuntimeException e) {
            throw new AssertionError("-Dsimulation.seed=" + seed + " fails", e);
        }
    }
}
