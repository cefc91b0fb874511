package io.deltafeed.soak;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.broker.EmbeddedBroker;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.publisher.status.FeedStatus;
import io.deltafeed.testkit.DeltafeedProcess;
import io.deltafeed.testkit.S3Server;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * Real publishers and live writers under faults, judged in the end against {@code /changes}. Its name keeps it out of
 * the ordinary build; docs/kafka.md has its command.
 */
class Soak {
    private static final int FAULTS = Integer.getInteger("soak.faults", 200);
    private static final long SEED = Long.getLong("soak.seed", 1);
    private static final int PUBLISHERS = 2;
    private static final long WRITE_INTERVAL_MILLIS = 400;
    /** Shorter than the default, so that a short freeze already makes a zombie. */
    private static final int SESSION_MILLIS = 1500;

    private enum Fault {
        KILL(5),
        FREEZE(8),
        TERMINATE(1),
        BROKER_RESTART(2),
        STORAGE_OUTAGE(4);

        final int weight;

        Fault(int weight) {
            this.weight = weight;
        }
    }

    private final Random random = new Random(SEED);
    private final List<DeltafeedProcess> publishers = new ArrayList<>();
    private final Map<String, Long> written = new ConcurrentHashMap<>();
    private final Map<Fault, Integer> faults = new EnumMap<>(Fault.class);

    @TempDir
    Path folder;

    @AutoClose
    final S3Server s3 = S3Server.start();

    EmbeddedBroker broker;
    Deployment deployment;
    List<LiveTable> tables;

    @Test
    @Timeout(value = 1, unit = TimeUnit.DAYS)
    void nothingIsLostRepeatedOrReordered() throws Exception {
        try (EmbeddedBroker kafka = EmbeddedBroker.start(folder.resolve("kafka"));
                Deployment deployed = new Deployment(folder, kafka)) {
            broker = kafka;
            deployment = deployed;
            deploy();
            long began = System.nanoTime();
            whileWriting(this::injectFaults);
            awaitProgress();

            Audit lines = Audit.NONE;
            for (LiveTable table : tables) {
                lines = lines.plus(deployment.audit(table.name()));
            }
            System.out.printf(
                    "Soak of seed %d: %d s, faults %s, versions %s%n  lines: %s%n",
                    SEED, TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - began), faults, written, lines);
            assertThat(lines).matches(Audit::isExact);
        }
    }

    private void deploy() {
        tables = List.of(
                LiveTable.onDisk(folder.resolve("disk1")),
                LiveTable.onDisk(folder.resolve("disk2")),
                LiveTable.onS3(folder.resolve("cloud1"), s3),
                LiveTable.onS3(folder.resolve("cloud2"), s3),
                LiveTable.withLargeCommits(folder.resolve("large")));
        for (LiveTable table : tables) {
            deployment.add(
                    table.name(),
                    table.location(),
                    table.name().endsWith("2") ? Map.of("topic", "shared", "format", "parquet") : Map.of());
        }
        deployment.kafka.putAll(
                Map.of("session.timeout.ms", String.valueOf(SESSION_MILLIS), "heartbeat.interval.ms", "300"));
        deployment.save(s3.storageYaml());
        while (publishers.size() < PUBLISHERS) {
            publishers.add(deployment.publish());
        }
    }

    private void whileWriting(Runnable work) throws InterruptedException {
        ScheduledExecutorService writer = Executors.newSingleThreadScheduledExecutor();
        Future<?> writing = writer.scheduleWithFixedDelay(
                () -> tables.forEach(
                        table -> written.put(table.name(), table.writer().getAsLong())),
                0,
                WRITE_INTERVAL_MILLIS,
                TimeUnit.MILLISECONDS);
        try {
            work.run();
            assertThat(writing).as("the writer is still at work").isNotDone();
        } finally {
            writer.shutdown();
            assertThat(writer.awaitTermination(1, TimeUnit.MINUTES)).isTrue();
        }
    }

    /** In bursts of up to four, so that most strike during the recovery from another. */
    private void injectFaults() {
        for (int done = 0; done < FAULTS; ) {
            awaitProgress();
            for (int burst = 1 + random.nextInt(4); burst > 0 && done < FAULTS; burst--, done++) {
                pause(random.nextInt(800));
                Fault fault = drawFault();
                inject(fault);
                faults.merge(fault, 1, Integer::sum);
            }
            System.out.println(done + " faults: " + faults);
        }
    }

    private Fault drawFault() {
        List<Fault> weighted = new ArrayList<>();
        for (Fault fault : Fault.values()) {
            weighted.addAll(Collections.nCopies(fault.weight, fault));
        }
        return weighted.get(random.nextInt(weighted.size()));
    }

    private void inject(Fault fault) {
        int index = random.nextInt(PUBLISHERS);
        DeltafeedProcess victim = publishers.get(index);
        assertThat(victim.isAlive()).as("%s", victim).isTrue();
        switch (fault) {
            case KILL, TERMINATE -> {
                // One that has not joined yet holds nothing to lose.
                victim.awaitOutput("owns \\d+ of");
                String log = (fault == Fault.KILL ? victim.kill() : victim.terminate()).err();
                assertThat(log).doesNotContain(" stopped ", "Unexpected");
                publishers.set(index, deployment.publish());
            }
            case FREEZE -> {
                victim.awaitOutput("owns \\d+ of");
                victim.signal("STOP");
                pause(SESSION_MILLIS / 2 + random.nextInt(2 * SESSION_MILLIS));
                victim.signal("CONT");
            }
            case BROKER_RESTART -> broker.restart();
            case STORAGE_OUTAGE -> {
                s3.stop();
                pause(500 + random.nextInt(2000));
                s3.resume();
            }
        }
    }

    /** Until every table has been published up to where it is now. */
    private void awaitProgress() {
        Deployment.await().until(() -> written.size() == tables.size());
        Map<String, Long> goal = Map.copyOf(written);
        Deployment.await()
                .pollInterval(Duration.ofMillis(400))
                .ignoreException(DeltafeedException.class)
                .untilAsserted(() -> assertThat(deployment.admin().statuses())
                        .as("%s", publishers)
                        .allMatch(status -> hasReached(status, goal)));
    }

    private static boolean hasReached(FeedStatus status, Map<String, Long> goal) {
        return status.version() != null
                && status.version() >= goal.get(status.table().substring("s.d.".length()));
    }

    private static void pause(long millis) {
        try {
            Thread.sleep(millis);
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }
}
