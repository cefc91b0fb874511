package io.deltafeed.publisher.rows;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.core.ErrorCode;
import io.deltafeed.log.DeltaTables;
import io.deltafeed.publisher.SimulatedMachine;
import io.deltafeed.publisher.status.FeedStatus;
import io.deltafeed.publisher.status.PublisherMetrics;
import io.deltafeed.publisher.status.Report;
import io.deltafeed.publisher.status.StatusBoard;
import io.deltafeed.publisher.table.Cursor;
import io.deltafeed.publisher.table.PublishedTable;
import io.deltafeed.runtime.HeapPlan;
import io.deltafeed.runtime.MemoryBudget;
import io.deltafeed.runtime.RateLimit;
import io.deltafeed.storage.TableFiles;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The real row pipeline and sink, with their scheduler and memory budget, in several processes on one thread. The seed
 * picks each next step, and a fault can strike between any two, at any call to storage and at any write to Kafka.
 */
final class RowSimulation {
    enum Fault {
        CRASH(2500),
        FREEZE(1500),
        REBALANCE(1500),
        STORAGE_FAILS(100),
        STORAGE_HANGS(40),
        TRANSACTION_ABORTS(15),
        UNKNOWN_OUTCOME(25),
        SLOW_LINK(4000),
        BYTE_LIMIT(4000),
        PAUSE(2000),
        TOPIC_REFUSES(8000);

        final int oneIn;

        Fault(int oneIn) {
            this.oneIn = oneIn;
        }
    }

    private static final int PROCESSES = 3;
    private static final int MAX_FAULTY_EVENTS = 40_000;
    private static final long LOOK_NANOS = RowProcessor.LOOK_INTERVAL.toNanos();
    /** Covers the longest back-off after the last fault, and the turns of every table that a sort may need in a tiny budget. */
    private static final Duration LONGEST_STANDSTILL = Duration.ofSeconds(40);

    private static final Duration LONGEST_PAUSE_AFTER_REFUSAL = Duration.ofMinutes(6);

    final Map<Fault, Integer> faults = new EnumMap<>(Fault.class);
    int dataFileReads;
    boolean sawContestedBudget;

    private final Random random;
    private final List<SimulatedRows> tables;
    private final long budgetBytes;
    private final SimulatedStreams kafka;
    private final List<Node> nodes = new ArrayList<>();
    private final Map<String, Integer> checkpointsGiven = new HashMap<>();
    private final Map<SimulatedRows, SimulatedConsumer> consumers = new LinkedHashMap<>();
    private final List<Throwable> violations = new ArrayList<>();
    private Set<Fault> possibleFaults;
    private long nowNanos;
    private long recoveredNanos;
    private int hangingCalls;
    private SimulatedRows hangsForGood;
    private SimulatedRows refused;
    private SimulatedRows paused;

    RowSimulation(List<SimulatedRows> tables, long seed, long budgetBytes, Set<Fault> possibleFaults, boolean fences) {
        this.random = new Random(seed * 0x9E3779B97F4A7C15L);
        this.tables = tables;
        this.budgetBytes = budgetBytes;
        this.possibleFaults = possibleFaults;
        this.kafka = new SimulatedStreams(fences, () -> nowNanos, nanos -> nowNanos += nanos);
        tables.forEach(kafka::addTopic);
        tables.forEach(table -> consumers.put(table, new SimulatedConsumer(table, kafka)));
        Stream.generate(Node::new).limit(PROCESSES).forEach(nodes::add);
    }

    /**
     * Faults strike for a while. Then all tables must finish, although the link may stay slow, one call of one table
     * may never return, and one topic may go on refusing until the others are done.
     */
    void run() {
        nodes.get(0).takeTask();
        for (int i = MAX_FAULTY_EVENTS;
                i > 0 && refused == null && !tables.stream().allMatch(this::isComplete);
                i--) {
            if (strikes(Fault.SLOW_LINK)) {
                kafka.bytesPerSecond = random.nextInt(4) == 0 ? 0 : 25_000 + random.nextInt(100_000);
            } else if (strikes(Fault.BYTE_LIMIT)) {
                Optional<Long> limit =
                        Optional.of(random.nextLong(20_000, 200_000)).filter(bytes -> random.nextInt(4) > 0);
                nodes.forEach(node -> node.context.bytes().set(limit));
            } else if (strikes(Fault.PAUSE)) {
                pause(paused == null ? tables.get(random.nextInt(tables.size())) : null);
            } else if (strikes(Fault.TOPIC_REFUSES)) {
                refused = tables.get(random.nextInt(tables.size()));
            }
            event();
        }
        boolean mayHang = possibleFaults.contains(Fault.STORAGE_HANGS);
        possibleFaults = Set.of();
        pause(null);
        tables.forEach(table -> giveCheckpoints(table, Integer.MAX_VALUE));
        if (refused != null) {
            finishBesideRefusedTable();
        }
        hangsForGood = mayHang ? tables.get(random.nextInt(tables.size())) : null;
        finish(tables);
        nodes.forEach(Node::end);
        assertThat(violations).isEmpty();
    }

    /** Reloads the configuration with that table paused, or with none. */
    private void pause(SimulatedRows table) {
        paused = table;
        consumers.forEach((each, consumer) -> consumer.setPaused(each.equals(table), nowNanos));
        nodes.forEach(Node::reload);
    }

    private void finishBesideRefusedTable() {
        kafka.refusingTopic = refused.topic();
        long startNanos = nowNanos;
        finish(tables.stream().filter(other -> !other.equals(refused)).toList());
        // After two refusals the topic rests for ten seconds or more, but each stale owner may try once too.
        long rests = (nowNanos - startNanos) / Duration.ofSeconds(10).toNanos();
        assertThat((long) kafka.refusedTransactions)
                .as("how often one topic has interrupted the healthy tables")
                .isLessThanOrEqualTo(2 + PROCESSES + rests);
        kafka.refusingTopic = null;
        // One leap would pass for a long attempt, which earns a long pause.
        for (int second = 0; second < LONGEST_PAUSE_AFTER_REFUSAL.toSeconds() && !isComplete(refused); second++) {
            nowNanos += Duration.ofSeconds(1).toNanos();
            IntStream.range(0, 200).forEach(i -> event());
        }
    }

    private void finish(List<SimulatedRows> healthy) {
        Map<SimulatedRows, byte[]> cursors = new HashMap<>();
        Map<SimulatedRows, Long> movedNanos = new HashMap<>();
        for (List<SimulatedRows> left = healthy; !left.isEmpty(); ) {
            event();
            for (SimulatedRows table : left) {
                byte[] cursor = kafka.store.get(table.name());
                if (!movedNanos.containsKey(table) || !Arrays.equals(cursor, cursors.put(table, cursor))) {
                    movedNanos.put(table, nowNanos);
                    left = left.stream().filter(other -> !isComplete(other)).toList();
                } else if (nowNanos - Math.max(recoveredNanos, movedNanos.get(table)) > LONGEST_STANDSTILL.toNanos()
                        && !isComplete(table)) {
                    throw new AssertionError(table.name() + " is healthy and does not advance");
                }
            }
        }
        healthy.forEach(table -> consumers.get(table).requireAll());
    }

    private void event() {
        if (!violations.isEmpty()) {
            throw new AssertionError(violations.get(0).getMessage(), violations.get(0));
        }
        nowNanos += random.nextInt(500) == 0 ? 300_000_000 : random.nextInt(400_000);
        if (random.nextInt(100) == 0) {
            giveCheckpoints(tables.get(random.nextInt(tables.size())), 1 + random.nextInt(4));
        }
        int index = random.nextInt(PROCESSES);
        Node node = nodes.get(index);
        if (nowNanos < node.frozenUntilNanos) {
            return;
        }
        boolean nobodyOwns = nodes.stream().noneMatch(other -> other.task != null && !other.task.isStale());
        if (nobodyOwns || strikes(Fault.REBALANCE)) {
            node.takeTask();
        } else if (strikes(Fault.FREEZE)) {
            node.frozenUntilNanos = nowNanos + random.nextLong(2_000_000_000);
        }
        try {
            node.crashIfStruck();
            node.step();
        } catch (Crash crash) {
            nodes.set(index, new Node());
            node.end();
        }
        if (node.budget.usedBytes() > budgetBytes) {
            throw new AssertionError("the budget is exceeded");
        }
        sawContestedBudget |= node.budget.isContested();
    }

    private void giveCheckpoints(SimulatedRows table, int count) {
        int given = checkpointsGiven.getOrDefault(table.name(), 0);
        int upTo = (int) Math.min(table.checkpoints().size(), (long) given + count);
        table.checkpoints().subList(given, upTo).forEach(checkpoint -> kafka.addCheckpoint(table.name(), checkpoint));
        checkpointsGiven.put(table.name(), upTo);
    }

    private boolean strikes(Fault fault) {
        boolean strikes = possibleFaults.contains(fault) && random.nextInt(fault.oneIn) == 0;
        if (strikes) {
            faults.merge(fault, 1, Integer::sum);
        }
        return strikes;
    }

    private boolean isComplete(SimulatedRows table) {
        byte[] stored = kafka.store.get(table.name());
        return stored != null
                && kafka.newRecords(table).size() >= table.events().size()
                && Cursor.fromJson(stored).completeVersion() == SimulatedRows.LAST_VERSION;
    }

    /** An error, so that nothing in the sink can catch it for good. */
    private static final class Crash extends Error {
        private static final long serialVersionUID = 1L;
    }

    private final class Node {
        final MemoryBudget budget = new MemoryBudget(budgetBytes);
        final SimulatedMachine machine = new SimulatedMachine(() -> nowNanos, 1 + random.nextInt(4));
        final RowSink.Context context;
        final Map<String, PublishedTable> published = new HashMap<>();
        RowSink.Tables configured;
        SimulatedStreams.Task task;
        long frozenUntilNanos;
        long lookedNanos;
        int runningHungCalls;
        boolean hasEnded;

        Node() {
            DeltaTables logs = new DeltaTables(new HeapPlan(budget, 1 << 20, 0), machine);
            for (SimulatedRows table : tables) {
                TableFiles files = table.files(isDataFile -> beforeStorageCall(table, isDataFile));
                published.put(table.name(), new PublishedTable(table.config, logs.open(files), Optional.empty()));
            }
            reload();
            StatusBoard board = new StatusBoard(Clock.systemUTC(), new PublisherMetrics());
            context = new RowSink.Context(
                    () -> configured,
                    RowReader.newParking(),
                    new RoutineReaders(),
                    new Slices(() -> Duration.ZERO),
                    new RateLimit(Optional.empty(), () -> nowNanos),
                    board);
        }

        void reload() {
            Map<String, PublishedTable> wanted = new HashMap<>(published);
            if (paused != null) {
                wanted.compute(
                        paused.name(),
                        (name, table) -> new PublishedTable(paused.pausedConfig, table.deltaLog(), Optional.empty()));
            }
            configured = new RowSink.Tables(wanted, RowSink.Tables.NONE.findsDropped());
        }

        void takeTask() {
            closeTask();
            task = kafka.assign(context, this::crashIfStruck);
        }

        void crashIfStruck() {
            if (strikes(Fault.CRASH)) {
                throw new Crash();
            }
        }

        void step() {
            if (task == null || random.nextInt(8) > 0) {
                // A hanging call lets time pass inside the step, so the clock is read only afterwards.
                boolean isIdle = !machine.runOne(random) && task != null;
                nowNanos += isIdle ? 5_000_000 : 0;
            } else if (task.hasOpenTransaction() && random.nextInt(3) == 0) {
                commit();
            } else if (nowNanos - lookedNanos > LOOK_NANOS) {
                lookedNanos = nowNanos;
                task.sink.look();
            } else {
                task.processOne();
            }
            context.board().reports().forEach(this::stopped);
            context.board().lastWords().forEach(this::stopped);
        }

        /** However the process ends, all that it has reserved must come back. */
        void end() {
            hasEnded = true;
            closeTask();
            context.parked().close();
            while (machine.runOne(random)) {
                assertThat(budget.usedBytes()).isLessThanOrEqualTo(budgetBytes);
            }
            if (runningHungCalls == 0) {
                assertThat(budget.usedBytes())
                        .as("memory that was never released")
                        .isZero();
            }
        }

        private void commit() {
            boolean isLost = strikes(Fault.TRANSACTION_ABORTS) || !task.commit();
            consumers.values().forEach(SimulatedConsumer::read);
            if (isLost || strikes(Fault.UNKNOWN_OUTCOME)) {
                if (task.isStale()) {
                    closeTask();
                } else {
                    takeTask();
                }
            }
        }

        private void closeTask() {
            if (task != null) {
                task.sink.close();
                task = null;
            }
        }

        /** Only data files hang, since a second reader of a log file waits for the first, on what is one thread here. */
        private void beforeStorageCall(SimulatedRows table, boolean isDataFile) {
            dataFileReads += isDataFile ? 1 : 0;
            if (hasEnded) {
                return;
            } else if (isDataFile && table.equals(hangsForGood) && task != null && !task.isStale()) {
                hangsForGood = null;
                hang(() -> finish(
                        tables.stream().filter(other -> !other.equals(table)).toList()));
                recoveredNanos = nowNanos;
                throw ErrorCode.STORAGE_UNAVAILABLE.error("Storage is down.");
            } else if (isDataFile && hangingCalls < 3 && strikes(Fault.STORAGE_HANGS)) {
                hang(() -> IntStream.range(0, random.nextInt(1500)).forEach(i -> event()));
            } else if (strikes(Fault.STORAGE_FAILS)) {
                throw ErrorCode.STORAGE_UNAVAILABLE.error("Storage is down.");
            }
        }

        /** The step that made the call would take a violation for its own failure, so that is kept for the end. */
        private void hang(Runnable meanwhile) {
            hangingCalls++;
            runningHungCalls++;
            try {
                meanwhile.run();
            } catch (AssertionError | RuntimeException e) {
                violations.add(e);
            }
            hangingCalls--;
            runningHungCalls--;
        }

        private void stopped(FeedStatus.Id id, Report stop) {
            boolean isRefused = refused != null && id.table().equals(refused.name());
            String allowed = isRefused ? SimulatedStreams.REFUSED : Crash.class.getName();
            if (stop.hasStopped()
                    && Stream.of(allowed, Crash.class.getName())
                            .noneMatch(stop.problem().message()::contains)) {
                violations.add(new AssertionError(id + " has stopped: " + stop.problem()));
            }
        }
    }
}
