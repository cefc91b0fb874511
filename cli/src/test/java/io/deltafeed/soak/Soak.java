package io.deltafeed.soak;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.log.Start;
import io.deltafeed.publisher.admin.Move;
import io.deltafeed.publisher.status.Part;
import io.deltafeed.publisher.status.State;
import io.deltafeed.testkit.DeltafeedProcess;
import io.deltafeed.testkit.Relay;
import io.deltafeed.testkit.S3Server;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.TopicDescription;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * Real publishers and live writers under faults, judged in the end: lines against {@code /changes}, and rows against
 * what the writers changed. Its name keeps it out of the ordinary build; docs/guarantees.md has its command.
 */
class Soak {
    private static final int FAULTS = Integer.getInteger("soak.faults", 200);
    private static final long SEED = Long.getLong("soak.seed", 1);
    private static final int BROKERS = Integer.getInteger("soak.brokers", 1);
    private static final int PUBLISHERS = 2;
    private static final String MOVED_TABLE = "disk1";
    private static final String SHARED_TABLE = "shared1";
    private static final int BACKLOG_ROWS = 30_000;
    private static final long WRITE_INTERVAL_MILLIS = 400;
    /** Shorter than the default, so that a short freeze already makes a zombie. */
    private static final int SESSION_MILLIS = 1500;

    /** The stops that the faults of a topic are meant to cause. */
    private static final Pattern STOP_FOR_BAD_TOPIC =
            Pattern.compile(" stopped .*\\((RECORD_TOO_LARGE|KAFKA_DENIED)\\)| stopped .* has been deleted");

    private enum Fault {
        KILL(5),
        FREEZE(8),
        TERMINATE(1),
        BROKER_RESTART(BROKERS == 1 ? 2 : 9),
        STORAGE_OUTAGE(4),
        SHARE_KILLED(5),
        SLOW_LINK(3),
        QUOTA(2),
        LOWERED_LIMIT(2),
        FORBIDDEN_TOPIC(2),
        DELETED_TOPIC(1),
        UNREACHABLE_BROKER(BROKERS == 1 ? 0 : 6),
        LEADER_CUT_OFF(BROKERS == 1 ? 0 : 6),
        /** It takes long, so it comes at fixed points. */
        FROZEN_OWNER_OF_BACKLOG(0);

        final int weight;

        Fault(int weight) {
            this.weight = weight;
        }
    }

    private final Random random = new Random(SEED);
    private final List<DeltafeedProcess> publishers = new ArrayList<>();
    private final Map<String, Long> written = new ConcurrentHashMap<>();
    private final Map<Fault, Integer> faults = new EnumMap<>(Fault.class);

    /** Each ends a fault that lasts to the end of its burst. */
    private final List<Runnable> mends = new ArrayList<>();

    @TempDir
    Path folder;

    @AutoClose
    final S3Server s3 = S3Server.start();

    Brokers brokers;
    Provider provider;
    KafkaOperator operator;
    Deployment deployment;
    List<LiveTable> tables;
    LiveTable quiet;

    @Test
    @Timeout(value = 1, unit = TimeUnit.DAYS)
    void nothingIsLostRepeatedOrReordered() throws Exception {
        try (Brokers kafka = Brokers.start(BROKERS, PUBLISHERS, folder.resolve("kafka"));
                KafkaOperator admin = new KafkaOperator(kafka.bootstrapServers());
                Provider partner = new Provider(folder.resolve("partner"));
                Deployment deployed = new Deployment(folder, kafka.bootstrapServers())) {
            brokers = kafka;
            operator = admin;
            provider = partner;
            deployment = deployed;
            deploy();
            long began = System.nanoTime();
            whileWriting(this::injectFaults);
            awaitProgress();

            assertEveryPartitionHasACopyOnEachBroker();
            Audit lines = Audit.NONE;
            Audit rows = Audit.NONE;
            Audit ends = Audit.NONE;
            for (LiveTable table : tables) {
                if (!table.name().equals(SHARED_TABLE)) {
                    lines = lines.plus(deployment.audit(table.name()));
                }
                if (table.rows() != null) {
                    Audit own = RowAudit.of(table.rows(), deployment, table.name());
                    System.out.println("Rows of " + table.name() + ": " + own);
                    rows = rows.plus(own);
                    int moves = table.name().equals(MOVED_TABLE) ? faults.getOrDefault(Fault.DELETED_TOPIC, 0) : 0;
                    ends = ends.plus(EndAudit.of(table.rows(), deployment, table.name(), moves));
                }
            }
            System.out.printf(
                    "Soak of seed %d with %d brokers: %d s, faults %s, versions %s%n  lines: %s%n  rows: %s%n  ends: %s%n",
                    SEED,
                    BROKERS,
                    TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - began),
                    faults,
                    written,
                    lines,
                    rows,
                    ends);
            assertThat(List.of(lines, rows, ends)).allMatch(Audit::isExact);
            tables.forEach(table -> deployment.verify(table.name()));
        }
    }

    private void assertEveryPartitionHasACopyOnEachBroker() throws Exception {
        try (Admin admin = Admin.create(Map.of("bootstrap.servers", brokers.bootstrapServers()))) {
            var topics = admin.describeTopics(admin.listTopics().names().get());
            assertThat(topics.allTopicNames().get().values())
                    .flatMap(TopicDescription::partitions)
                    .isNotEmpty()
                    .allMatch(partition -> partition.replicas().size() == BROKERS);
        }
    }

    private void deploy() {
        quiet = LiveTable.quiet(folder.resolve("quiet"), SEED);
        tables = List.of(
                quiet,
                LiveTable.withRows(folder.resolve("disk1"), SEED + 1),
                LiveTable.withRows(folder.resolve("cloud1"), SEED + 2).movedTo(s3),
                LiveTable.withRows(folder.resolve(SHARED_TABLE), SEED + 3).sharedBy(provider),
                LiveTable.sample(folder.resolve("disk2")),
                LiveTable.sample(folder.resolve("cloud2")).movedTo(s3),
                LiveTable.withLargeCommits(folder.resolve("large")));
        tables.forEach(table -> deployment.add(table.name(), table.location(), table.publish()));
        deployment.kafka.putAll(TickFreezer.KAFKA_SETTINGS);
        deployment.kafka.putAll(
                Map.of("session.timeout.ms", String.valueOf(SESSION_MILLIS), "heartbeat.interval.ms", "300"));
        deployment.save(s3.storageYaml());
        while (publishers.size() < PUBLISHERS) {
            publishers.add(deployment.publishWith(link(publishers.size())));
        }
    }

    private void whileWriting(Runnable work) throws InterruptedException {
        ScheduledExecutorService writer = Executors.newSingleThreadScheduledExecutor();
        Future<?> writing =
                writer.scheduleWithFixedDelay(this::writeOnce, 0, WRITE_INTERVAL_MILLIS, TimeUnit.MILLISECONDS);
        try {
            work.run();
            assertThat(writing).as("the writer is still at work").isNotDone();
        } finally {
            writer.shutdown();
            assertThat(writer.awaitTermination(1, TimeUnit.MINUTES)).isTrue();
        }
    }

    private void writeOnce() {
        synchronized (written) {
            tables.forEach(table -> written.put(table.name(), table.writer().getAsLong()));
        }
    }

    /** In bursts of up to four, so that most strike during the recovery from another. */
    private void injectFaults() {
        for (int done = 0; done < FAULTS; ) {
            awaitProgress();
            for (int burst = 1 + random.nextInt(4); burst > 0 && done < FAULTS; burst--, done++) {
                pause(random.nextInt(800));
                Fault fault = done % 50 == 5 ? Fault.FROZEN_OWNER_OF_BACKLOG : drawFault();
                inject(fault);
                faults.merge(fault, 1, Integer::sum);
            }
            mendAll();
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
                assertThat(STOP_FOR_BAD_TOPIC.matcher(log).replaceAll("")).doesNotContain(" stopped ", "Unexpected");
                publishers.set(index, deployment.publishWith(link(index)));
            }
            case FREEZE -> {
                victim.awaitOutput("owns \\d+ of");
                victim.signal("STOP");
                pause(SESSION_MILLIS / 2 + random.nextInt(2 * SESSION_MILLIS));
                victim.signal("CONT");
            }
            case FROZEN_OWNER_OF_BACKLOG -> freezeOwnerOfBacklog();
            case BROKER_RESTART -> brokers.restartOne(random);
            case STORAGE_OUTAGE -> {
                s3.stop();
                pause(500 + random.nextInt(2000));
                s3.resume();
            }
            case SHARE_KILLED -> {
                provider.close();
                mends.add(provider::start);
            }
            case SLOW_LINK ->
                brokers.listeners().forEach(node -> hinder(node.link(index), link -> link.slowTo(100_000 / BROKERS)));
            case QUOTA -> {
                operator.setQuota(100_000.0);
                mends.add(() -> operator.setQuota(null));
            }
            case LOWERED_LIMIT -> {
                String topic = anyTopic();
                operator.alter(topic, "max.message.bytes", "300");
                mends.add(() -> operator.alter(topic, "max.message.bytes", null));
            }
            case FORBIDDEN_TOPIC -> {
                String topic = anyTopic();
                operator.forbidWriting(topic);
                mends.add(() -> operator.allowWriting(topic));
            }
            case DELETED_TOPIC -> deleteTopicAndMove();
            case UNREACHABLE_BROKER -> hinder(anyNode().link(index), random.nextBoolean() ? Relay::cut : Relay::freeze);
            case LEADER_CUT_OFF -> hinder(anyNode().replication(), random.nextBoolean() ? Relay::cut : Relay::freeze);
        }
    }

    private Map<String, String> link(int publisher) {
        return Map.of("bootstrap.servers", brokers.serversBehind(publisher));
    }

    private RelayedListeners anyNode() {
        return brokers.listeners().get(random.nextInt(BROKERS));
    }

    /** The lines, the rows or the progress records of a table that is written all the time. */
    private String anyTopic() {
        String table = random.nextBoolean() ? "disk1" : "cloud1";
        return List.of(
                        deployment.rowsTopic(table),
                        deployment.admin().table(table).publish().topic(),
                        LiveTable.PROGRESS_TOPIC)
                .get(random.nextInt(3));
    }

    private void hinder(Relay link, Consumer<Relay> how) {
        how.accept(link);
        mends.add(link::mend);
    }

    private void mendAll() {
        if (!mends.isEmpty()) {
            pause(2000 + random.nextInt(4000));
            mends.forEach(Runnable::run);
            mends.clear();
        }
    }

    /** The rows start again at version 0, so any event that the new topic had taken before would be a repeat. */
    private void deleteTopicAndMove() {
        mendAll();
        operator.delete(deployment.rowsTopic(MOVED_TABLE));
        Deployment.await()
                .ignoreException(DeltafeedException.class)
                .until(() -> deployment.admin().overview().tables().stream()
                        .anyMatch(status -> status.state() == State.STOPPED
                                && status.problem().message().contains("has been deleted")));
        deployment
                .admin()
                .prepare(new Move(MOVED_TABLE, Start.parse("0"), Set.of(Part.ROWS)))
                .apply();
        awaitProgress();
    }

    /**
     * Only consumed offsets fence an owner of rows, and this one has no checkpoint to consume. It wakes with a backlog
     * in hand that its successor has published since.
     */
    private void freezeOwnerOfBacklog() {
        mendAll();
        awaitProgress();
        synchronized (written) {
            publishers.forEach(DeltafeedProcess::kill);
            publishers.clear();
            written.put(quiet.name(), quiet.rows().append(BACKLOG_ROWS));
            deployment.publishUntilFrozen(quiet.name(), link(0)).kill();
            DeltafeedProcess stale = deployment.publishUntilFrozen(quiet.name(), link(0));
            assertThat(deployment.hasReached(written))
                    .as("the backlog is gone too soon")
                    .isFalse();
            publishers.addAll(List.of(stale, deployment.publishWith(link(1))));
            awaitProgress();
            stale.signal("CONT");
            stale.awaitOutput(TickFreezer.STALE_WRITE);
        }
    }

    /** Until every table has been published up to where it is now. */
    private void awaitProgress() {
        Deployment.await().until(() -> written.size() == tables.size());
        deployment.awaitVersions(Map.copyOf(written));
    }

    private static void pause(long millis) {
        try {
            Thread.sleep(millis);
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }
}
