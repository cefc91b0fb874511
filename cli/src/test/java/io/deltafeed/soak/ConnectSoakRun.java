package io.deltafeed.soak;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.broker.EmbeddedBroker;
import io.deltafeed.soak.ConnectPair.Opening;
import io.deltafeed.testkit.ConnectWorker;
import io.deltafeed.testkit.DeltafeedProcess;
import io.deltafeed.testkit.RandomTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/**
 * Two Connect workers and live writers under faults, judged in the end against what the writers changed. The faults take
 * turns to aim at a new table's snapshot, at a paired version, and at a small table. The last
 * workers' logs are left in {@code target/connect-soak.log}. Its name keeps it out of the ordinary build.
 */
@Timeout(value = 1, unit = TimeUnit.DAYS)
class ConnectSoakRun {
    private static final int FAULTS = Integer.getInteger("faults", 30);
    private static final long SEED = Long.getLong("seed", 1);
    /** Shows that the audit notices repeats, and that nothing is lost without transactions either. */
    private static final boolean AT_LEAST_ONCE = Boolean.getBoolean("atLeastOnce");

    private static final String WORKER =
            Boolean.getBoolean("oldestWorker") ? ConnectWorker.OLDEST : ConnectWorker.NEWEST;

    private static final String UNKEYED = "unkeyed";
    private static final int LARGE_ROWS = 30_000;
    /** For each task. It makes a large version last for seconds on any machine. */
    private static final double BYTES_PER_SECOND = 1_500_000;

    private static final long WRITE_INTERVAL_MILLIS = 1000;

    private enum Fault {
        KILL,
        FREEZE,
        LEAVE,
        /** The broker fences a task that still has its tables, as it does when a transaction times out. */
        FENCE,
        RESTART_TASK,
        RESTART_CONNECTOR,
        CHANGE_TASKS,
        PAUSE
    }

    private enum Moment {
        SNAPSHOT,
        PAIRED_VERSION,
        OTHER;

        /** A fault came inside a version if the stored offsets before and after it are both inside that version. */
        static Moment between(JsonNode before, JsonNode after) {
            if (!before.path("version").equals(after.path("version"))
                    || after.path("complete").asBoolean(true)) {
                return OTHER;
            } else if (after.has("snapshotFingerprint")) {
                return SNAPSHOT;
            }
            return after.required("byKey").asBoolean() ? PAIRED_VERSION : OTHER;
        }
    }

    private record Table(String name, RandomTable rows) {}

    private final Random random = new Random(SEED);
    private final List<Table> tables = new ArrayList<>();
    private final List<Fault> deck = new ArrayList<>();
    private final Map<Moment, Map<Fault, Integer>> struck = new EnumMap<>(Moment.class);
    private int tasks = 2;

    @TempDir
    Path folder;

    ConnectPair workers;
    KafkaOperator operator;

    @Test
    void nothingIsLostRepeatedOrReordered() throws Exception {
        // A short window keeps a task from saving up its quota.
        try (EmbeddedBroker broker = EmbeddedBroker.start(folder.resolve("kafka"), Map.of("quota.window.num", "2"));
                KafkaOperator admin = new KafkaOperator(broker.bootstrapServers());
                Deployment deployment = new Deployment(folder, broker);
                ConnectPair pair = new ConnectPair(folder, broker.bootstrapServers(), WORKER, !AT_LEAST_ONCE)) {
            workers = pair;
            operator = admin;
            // Under a quota, the oldest worker's producer takes up to a minute to commit.
            if (WORKER.equals(ConnectWorker.NEWEST)) {
                operator.setQuotaOfEachClient(BYTES_PER_SECOND);
            }
            deployment.save("");
            for (String name : List.of("small1", "small2", "small3", UNKEYED)) {
                bringTable(name, 100);
            }
            workers.replenish();
            configure();
            awaitAllVersions();

            long began = System.nanoTime();
            try {
                injectFaultsWhileWriting(List.copyOf(tables));
                awaitAllVersions();
            } finally {
                Files.writeString(Path.of("target", "connect-soak.log"), workers.toString());
            }
            System.out.printf(
                    "Connect soak of seed %d: %d s, %d tables%n  faults: %s%n  failed tasks: %s%n",
                    SEED,
                    TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - began),
                    tables.size(),
                    struck,
                    workers.failures);
            audit(deployment);
            assertThat(struck).containsKeys(Moment.SNAPSHOT, Moment.PAIRED_VERSION);
        }
    }

    private void audit(Deployment deployment) {
        Audit all = Audit.NONE;
        List<String> wrongCopies = new ArrayList<>();
        for (Table table : tables) {
            RowAudit topic = RowAudit.read(deployment, "lake." + table.name());
            all = all.plus(topic.against(table.rows()));
            if (!topic.copy().equals(table.rows().rows())) {
                wrongCopies.add(table.name());
            }
        }
        System.out.printf("  %s%n  wrong copies: %s%n", all, wrongCopies);
        assertThat(all)
                .matches(
                        AT_LEAST_ONCE
                                ? audit -> audit.repeated() > 0 && audit.lost() + audit.foreign() == 0
                                : Audit::isExact);
        assertThat(wrongCopies).isEmpty();
    }

    /** It appears in the lake whole, so its snapshot has exactly the rows of its first append. Its writer goes on through a link. */
    private Table bringTable(String name, int rows) throws IOException {
        RandomTable table = new RandomTable(folder.resolve(name), random.nextLong());
        table.append(rows);
        tables.add(new Table(name, table));
        Path inLake = Files.createDirectories(folder.resolve("lake")).resolve(name);
        Files.createSymbolicLink(table.root(), Files.move(table.root(), inLake));
        return tables.get(tables.size() - 1);
    }

    private void configure() {
        Map<String, String> properties = new HashMap<>();
        properties.put("connector.class", ConnectWorker.CONNECTOR);
        properties.put("exactly.once.support", AT_LEAST_ONCE ? "requested" : "required");
        properties.put("tasks.max", String.valueOf(tasks));
        properties.put("discover.location", folder.resolve("lake").toString());
        properties.put("discover.intervalSeconds", "1");
        properties.put("topic.prefix", "lake");
        properties.put("from", "snapshot");
        properties.put("keys", "id");
        properties.put("tables." + UNKEYED + ".keys", "");
        // With little memory, a large version takes many transactions.
        properties.put("memory.megabytes", "32");
        workers.call("PUT", "/config", properties);
    }

    private void injectFaultsWhileWriting(List<Table> small) throws IOException, InterruptedException {
        ScheduledExecutorService writer = Executors.newSingleThreadScheduledExecutor();
        Future<?> writing = writer.scheduleWithFixedDelay(
                () -> small.forEach(ConnectSoakRun::change), 0, WRITE_INTERVAL_MILLIS, TimeUnit.MILLISECONDS);
        try {
            for (int done = 0; done < FAULTS; done++) {
                Table target = switch (Moment.values()[done % 3]) {
                    case SNAPSHOT -> bringTable("large" + done / 3, LARGE_ROWS);
                    case PAIRED_VERSION -> {
                        Table newest = tables.get(tables.size() - 1);
                        newest.rows().overwriteAll(LARGE_ROWS / 10);
                        yield newest;
                    }
                    case OTHER -> small.get(random.nextInt(small.size()));
                };
                strike(drawFault(), target);
            }
            assertThat(writing).as("the writer is still at work").isNotDone();
        } finally {
            writer.shutdown();
            assertThat(writer.awaitTermination(1, TimeUnit.MINUTES)).isTrue();
        }
    }

    /** Without keys, only an append gives exactly the events that the table's writer knows of. */
    private static void change(Table table) {
        if (table.name().equals(UNKEYED)) {
            table.rows().append(20);
        } else {
            table.rows().change(40);
        }
    }

    /** Each kind comes once before any comes again, and the two hardest come twice. */
    private Fault drawFault() {
        if (deck.isEmpty()) {
            Collections.addAll(deck, Fault.values());
            Collections.addAll(deck, Fault.KILL, Fault.FREEZE);
            deck.removeIf(fault -> AT_LEAST_ONCE && fault == Fault.FENCE);
            Collections.shuffle(deck, random);
        }
        return deck.remove(0);
    }

    /** Strikes the task or the worker that has the table, once a part of its latest version is stored. */
    private void strike(Fault fault, Table table) throws IOException {
        long version = table.rows().latestVersion();
        JsonNode before = workers.awaitWhileMending(
                "version " + version + " of " + table.name(),
                () -> workers.offset(table.name()),
                offset -> offset.path("version").asLong(-1) >= version);
        Opening owner = workers.lastOpening(table.name()).orElseThrow();
        DeltafeedProcess process = owner.worker().process();
        long began = System.nanoTime();
        if (List.of(Fault.KILL, Fault.FREEZE, Fault.LEAVE).contains(fault)) {
            workers.avoid(owner.worker());
        }
        switch (fault) {
            case KILL -> process.kill();
            case FREEZE -> process.signal("STOP");
            case LEAVE -> process.terminate();
            case FENCE -> operator.fence(ConnectPair.GROUP + "-lake-" + owner.task());
            case RESTART_TASK -> workers.restart(owner.task());
            case RESTART_CONNECTOR -> {
                workers.call("POST", "/restart", null);
                IntStream.range(0, tasks).forEach(workers::restart);
            }
            case CHANGE_TASKS -> {
                tasks = tasks == 3 ? 2 + 2 * random.nextInt(2) : 3;
                configure();
            }
            case PAUSE -> workers.call("PUT", "/pause", null);
        }
        if (fault == Fault.PAUSE) {
            workers.awaitTasks(tasks, "PAUSED");
        } else {
            workers.awaitWhileMending(
                    "a successor for " + table.name(),
                    () -> workers.lastOpening(table.name()),
                    last -> !last.equals(Optional.of(owner)));
        }
        JsonNode after = workers.offset(table.name());

        if (fault == Fault.PAUSE) {
            workers.call("PUT", "/resume", null);
        } else if (fault == Fault.FREEZE) {
            process.signal("CONT");
        }
        workers.replenish();
        workers.awaitTasks(tasks, "RUNNING");

        Moment moment = Moment.between(before, after);
        struck.computeIfAbsent(moment, unused -> new EnumMap<>(Fault.class)).merge(fault, 1, Integer::sum);
        System.out.printf(
                "%s of %s, %s: %d s%n",
                fault, table.name(), moment, TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - began));
    }

    private void awaitAllVersions() {
        for (Table table : tables) {
            workers.awaitWhileMending(
                    "the end of " + table.name(),
                    () -> workers.offset(table.name()),
                    offset -> offset.path("version").asLong(-1) == table.rows().latestVersion()
                            && offset.path("complete").asBoolean());
        }
    }
}
