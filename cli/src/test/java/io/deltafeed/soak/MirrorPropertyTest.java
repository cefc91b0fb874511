package io.deltafeed.soak;

import static io.deltafeed.soak.Deployment.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.broker.EmbeddedBroker;
import io.deltafeed.config.Config;
import io.deltafeed.publisher.CatchUp;
import io.deltafeed.publisher.Publisher;
import io.deltafeed.publisher.status.FeedStatus;
import io.deltafeed.publisher.status.Part;
import io.deltafeed.publisher.status.Problem;
import io.deltafeed.testkit.DeltafeedProcess;
import io.deltafeed.testkit.FakeRegistry;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * Holds the mirror rule to random histories and random acts of an operator, with a publisher that is killed in each
 * round. {@code -Ddeltafeed.seeds=N} runs more tables, and {@code -Ddeltafeed.firstSeed=N} others.
 */
@Tag("slow")
class MirrorPropertyTest {
    private static final int ROUNDS = 4;
    private static final int MAX_REMEDIES = 4;

    @Test
    @Timeout(value = 20, unit = TimeUnit.MINUTES)
    void aConsumersCopyEqualsTheTableUnlessItIsStoppedOrTheOperatorChoseAGap(@TempDir Path folder) throws Exception {
        long firstSeed = Long.getLong("deltafeed.firstSeed", 0);
        try (EmbeddedBroker broker = EmbeddedBroker.start(folder.resolve("kafka"));
                FakeRegistry registry = new FakeRegistry(null);
                Deployment deployment = new Deployment(folder, broker)) {
            deployment.kafka.putAll(Map.of("heartbeat.interval.ms", "200", "fetch.max.wait.ms", "20"));
            Path file = folder.resolve("deltafeed.yaml");
            Runnable save = () -> deployment.save("schemaRegistry: {url: '" + registry.url() + "'}");
            List<OperatedTable> tables = LongStream.range(firstSeed, firstSeed + Long.getLong("deltafeed.seeds", 30))
                    .mapToObj(seed -> new OperatedTable(folder, seed, deployment))
                    .toList();
            Map<String, Integer> seen = new TreeMap<>();
            Random random = new Random(firstSeed);
            for (int round = 0; round < ROUNDS; round++) {
                for (OperatedTable table : tables) {
                    table.live();
                }
                save.run();
                killAtWork(deployment, random);
                for (int remedies = 0; remedies < MAX_REMEDIES; remedies++) {
                    save.run();
                    Map<String, Problem> stops = publishOnce(file);
                    stops.values().forEach(stop -> seen.merge(stop.code(), 1, Integer::sum));
                    if (stops.isEmpty()) {
                        break;
                    }
                    tables.stream()
                            .filter(table -> stops.containsKey(table.fullName()))
                            .forEach(table -> table.remedy(stops.get(table.fullName()), save));
                }
                audit(tables, deployment, seen);
            }

            List<OperatedTable> withGaps =
                    tables.stream().filter(OperatedTable::hasGap).toList();
            withGaps.forEach(table -> table.closeGap(save));
            assertThat(publishOnce(file)).isEmpty();
            audit(tables, deployment, seen);
            assertThat(tables).noneMatch(OperatedTable::hasGap);
            tables.parallelStream().forEach(table -> deployment.verify(table.fullName()));
            System.out.println("The mirror rule held through " + seen);
            assertThat(seen)
                    .containsKeys("whole", "TABLE_REPLACED", "HISTORY_LOST", "DUPLICATE_KEY", "POLICY_MISMATCH");
        }
    }

    /** The kill comes soon after the first of this round's rows, while other tables are at any stage. */
    private static void killAtWork(Deployment deployment, Random random) throws InterruptedException {
        long before = deployment.cursorRecords();
        DeltafeedProcess publisher = deployment.publish();
        await().pollInterval(Duration.ofMillis(20)).until(() -> deployment.cursorRecords() > before + 40);
        Thread.sleep(random.nextInt(600));
        publisher.kill();
    }

    /** Gives one stop for each table that has any. */
    private static Map<String, Problem> publishOnce(Path configuration) {
        try (Publisher publisher = Publisher.start(Config.load(configuration))) {
            CatchUp catchUp = publisher.catchUp();
            return await().until(catchUp::poll, CatchUp.Progress::isFinished).failed().stream()
                    .sorted(Comparator.comparing(FeedStatus::part))
                    .collect(Collectors.toMap(FeedStatus::table, FeedStatus::problem, (ofLines, ofRows) -> ofLines));
        }
    }

    private static void audit(List<OperatedTable> tables, Deployment deployment, Map<String, Integer> seen) {
        Map<String, FeedStatus> statuses = deployment.admin().overview().tables().stream()
                .filter(status -> status.part() == Part.ROWS)
                .collect(Collectors.toMap(FeedStatus::table, status -> status));
        for (OperatedTable table : tables) {
            FeedStatus status = statuses.get(table.fullName());
            table.audit(status);
            seen.merge(status.gap() == null ? "whole" : "gap " + status.gap().code(), 1, Integer::sum);
        }
    }
}
