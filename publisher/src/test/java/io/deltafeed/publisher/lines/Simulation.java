package io.deltafeed.publisher.lines;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Threads;
import io.deltafeed.log.DeltaTable;
import io.deltafeed.log.DeltaTables;
import io.deltafeed.log.LogHead;
import io.deltafeed.log.Pace;
import io.deltafeed.publisher.SimulatedMachine;
import io.deltafeed.publisher.lines.SimulatedKafka.Fate;
import io.deltafeed.publisher.status.Part;
import io.deltafeed.publisher.status.PublisherMetrics;
import io.deltafeed.publisher.status.StatusBoard;
import io.deltafeed.publisher.status.Tracker;
import io.deltafeed.publisher.table.Checkpoint;
import io.deltafeed.publisher.table.PublishedTable;
import io.deltafeed.runtime.HeapPlan;
import io.deltafeed.runtime.Memory;
import io.deltafeed.runtime.MemoryBudget;
import io.deltafeed.runtime.RateLimit;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * The real publishing logic, in several processes on one thread, with every choice drawn from a seed. A process can be
 * frozen or killed at each call that it makes to storage or Kafka. While it is frozen there, the others run.
 */
final class Simulation implements SimulatedKafka.Hooks {
    enum Fault {
        CRASH,
        FREEZE,
        REBALANCE,
        STORAGE,
        UNKNOWN_OUTCOME,
        REFUSAL,
        SLOW_LINK,
        STUCK_TOPIC
    }

    private static final Pace PACE = Pace.slowing(Duration.ofMillis(250), Duration.ofMinutes(5));
    private static final int PROCESSES = 3;
    private static final int FAULTY_EVENTS = 250;

    final Map<Fault, Integer> faults = new EnumMap<>(Fault.class);

    private final Random random;
    private final SimulatedKafka kafka;
    private final List<SimulatedTable> tables;
    private final List<Node> nodes = new ArrayList<>();
    private final Map<String, List<String>> expected = new HashMap<>();
    private final Map<String, Integer> checked = new HashMap<>();
    private final Clock clock = new JumpingClock();
    private final StatusBoard board = new StatusBoard(clock, new PublisherMetrics());
    private boolean faulty = true;
    private boolean staysSlow;

    Simulation(Path folder, long seed, boolean fences) {
        this.random = new Random(seed * 0x9E3779B97F4A7C15L);
        this.kafka = new SimulatedKafka(fences, this);
        this.tables = Stream.of("a", "b")
                .map(name -> new SimulatedTable(folder.resolve(name), random))
                .toList();
        Stream.generate(Node::new).limit(PROCESSES).forEach(nodes::add);
    }

    void run() {
        for (int i = 0; i < FAULTY_EVENTS; i++) {
            event();
        }
        staysSlow = strikes(Fault.SLOW_LINK, 3);
        SimulatedTable stuck = strikes(Fault.STUCK_TOPIC, 3) ? tables.get(random.nextInt(tables.size())) : null;
        faulty = false;
        tables.forEach(table -> table.visibleVersion = table.finalVersion);
        nodes.get(0).grant();
        if (stuck != null) {
            kafka.stuckTable = stuck.name();
            finish(tables.stream().filter(table -> !table.equals(stuck)).toList());
            assertThat(kafka.transactionsGivenUp)
                    .as("how often one topic has interrupted the healthy tables")
                    .isLessThanOrEqualTo(8);
            kafka.stuckTable = null;
        }
        finish(tables);
    }

    private void finish(List<SimulatedTable> healthy) {
        Node survivor = nodes.get(0);
        for (int i = 0; i < 3000 && !healthy.stream().allMatch(this::isComplete); i++) {
            if (survivor.lease.hasEnded()) {
                survivor.grant();
            }
            survivor.step();
            checkPrefix();
        }
        for (SimulatedTable table : healthy) {
            assertThat(checkpoint(table).completeVersion()).isEqualTo(table.finalVersion);
            assertThat(kafka.lines.get(table.name()))
                    .as("all of /changes in the end")
                    .hasSameSizeAs(expected.get(table.name()));
        }
    }

    @Override
    public int linesInTime(int lines) {
        return lines > 1 && (staysSlow || strikes(Fault.SLOW_LINK, 4))
                ? 1 + random.nextInt(Math.min(lines, 20))
                : lines;
    }

    @Override
    public long nanoTime() {
        return nodes.get(0).nowNanos;
    }

    @Override
    public void interleave() {
        if (strikes(Fault.CRASH, 60)) {
            throw new Crash();
        } else if (strikes(Fault.FREEZE, 30)) {
            for (int events = random.nextInt(12); events > 0; events--) {
                event();
            }
        }
    }

    @Override
    public Fate fate() {
        if (strikes(Fault.UNKNOWN_OUTCOME, 10)) {
            return coin() ? Fate.COMMITTED_UNSEEN : Fate.DELAYED;
        }
        return strikes(Fault.REFUSAL, 30) ? Fate.REFUSED : Fate.COMMITTED;
    }

    @Override
    public boolean coin() {
        return random.nextBoolean();
    }

    private void event() {
        int index = random.nextInt(PROCESSES);
        Node node = nodes.get(index);
        SimulatedTable table = tables.get(random.nextInt(tables.size()));
        if (random.nextInt(4) == 0 && table.visibleVersion < table.finalVersion) {
            table.visibleVersion++;
        } else if (random.nextInt(20) == 0) {
            kafka.decideDelayed();
        } else if (!node.frozen) {
            // The earlier owner is not told, which makes it a zombie.
            boolean idle = node.lease == null || node.lease.hasEnded();
            if (idle ? random.nextInt(4) == 0 : strikes(Fault.REBALANCE, 30)) {
                node.grant();
            }
            try {
                node.step();
            } catch (Crash crash) {
                nodes.set(index, new Node());
            }
        }
        checkPrefix();
    }

    private boolean strikes(Fault fault, int oneIn) {
        boolean strikes = faulty && random.nextInt(oneIn) == 0;
        faults.merge(fault, strikes ? 1 : 0, Integer::sum);
        return strikes;
    }

    private void checkPrefix() {
        for (SimulatedTable table : tables) {
            Checkpoint checkpoint = checkpoint(table);
            if (checkpoint == null) {
                continue;
            }
            List<String> changes = expected.computeIfAbsent(table.name(), name -> table.changes(checkpoint.lines()));
            List<LineRecord> records = kafka.lines.get(table.name());
            for (int i = checked.getOrDefault(table.name(), 0); i < records.size(); i++) {
                LineRecord record = records.get(i);
                String version = record.version() + " ";
                assertThat(version + new String(record.value(), UTF_8))
                        .as("the committed records are a prefix of /changes")
                        .isEqualTo(i < changes.size() ? changes.get(i) : "nothing");
                assertThat(record.index())
                        .isEqualTo(
                                i > 0 && records.get(i - 1).version() == record.version()
                                        ? records.get(i - 1).index() + 1
                                        : 0);
                assertThat(record.last())
                        .isEqualTo(
                                i + 1 == changes.size() || !changes.get(i + 1).startsWith(version));
            }
            checked.put(table.name(), records.size());
        }
    }

    private boolean isComplete(SimulatedTable table) {
        return checkpoint(table) != null && checkpoint(table).completeVersion() == table.finalVersion;
    }

    private Checkpoint checkpoint(SimulatedTable table) {
        byte[] stored = kafka.checkpoints.get(table.name());
        return stored == null ? null : Checkpoint.fromJson(stored);
    }

    /** An error, so that nothing in the publisher can catch it. */
    private static final class Crash extends Error {
        private static final long serialVersionUID = 1L;
    }

    /** One table in one process. While it is current, only the log's follower gets it going again. */
    private static final class Followed {
        final DeltaTable log;
        final LineFeed feed;
        CompletableFuture<LogHead> nextHead;

        Followed(DeltaTable log, LineFeed feed) {
            this.log = log;
            this.feed = feed;
        }

        Supplier<LogHead> takeHead() {
            CompletableFuture<LogHead> reported = nextHead;
            nextHead = null;
            return reported == null || reported.cancel(false) ? log::head : () -> Threads.join(reported);
        }
    }

    private final class Node {
        private final List<Followed> feeds = new ArrayList<>();
        private final Memory memory =
                new MemoryBudget(Long.MAX_VALUE / 2).newAccount().newReservation();
        private final SimulatedMachine machine = new SimulatedMachine(() -> this.nowNanos, 2);
        private long nowNanos;
        private Lease lease;
        private boolean frozen;

        Node() {
            DeltaTables logs = new DeltaTables(HeapPlan.forReading(), machine);
            for (SimulatedTable table : tables) {
                DeltaTable log = logs.open(table.files(this::beforeStorageCall));
                PublishedTable published = new PublishedTable(table.config, log, Optional.empty());
                Tracker tracker = board.track(table.name(), Part.LINES, log);
                feeds.add(new Followed(
                        log,
                        new LineFeed(
                                published,
                                () -> Optional.of(published.publish().from()),
                                tracker,
                                new RateLimit(Optional.empty(), () -> 0).newSender(),
                                clock)));
            }
        }

        void grant() {
            lease = new Lease(kafka::open, reason -> {});
            feeds.forEach(table -> Optional.ofNullable(table.nextHead).ifPresent(wait -> wait.cancel(false)));
        }

        void step() {
            frozen = true;
            try {
                Followed table = feeds.get(random.nextInt(feeds.size()));
                nowNanos += random.nextInt(2_000_000_000);
                for (int steps = random.nextInt(8); steps > 0; steps--) {
                    machine.runOne(random);
                }
                if (lease != null && (table.nextHead == null || table.nextHead.isDone())) {
                    publish(table);
                }
            } catch (DeltafeedException e) {
                assertThat(e.code())
                        .as(e.getMessage())
                        .isIn(ErrorCode.STORAGE_UNAVAILABLE, ErrorCode.KAFKA_UNAVAILABLE, ErrorCode.KAFKA_DENIED);
            } finally {
                frozen = false;
            }
        }

        private void publish(Followed table) {
            BatchLimit limit = new BatchLimit(1 << random.nextInt(16), random.nextInt(4) > 0);
            Executor ahead = task -> {
                if (coin()) {
                    task.run();
                }
            };
            if (table.feed.step(lease, table.takeHead(), limit, memory, ahead) == LineFeed.Step.CURRENT) {
                table.nextHead = table.log.nextHead(table.feed.settledHead(), PACE);
            }
        }

        private void beforeStorageCall() {
            interleave();
            if (strikes(Fault.STORAGE, 25)) {
                throw ErrorCode.STORAGE_UNAVAILABLE.error("Storage is down.");
            }
        }
    }

    /** Now and then it leaps, which ends a batch early. */
    private final class JumpingClock extends Clock {
        private long millis;

        @Override
        public Instant instant() {
            millis += random.nextInt(10) == 0 ? 5000 : 1;
            return Instant.ofEpochMilli(millis);
        }

        @Override
        public ZoneId getZone() {
            return ZoneOffset.UTC;
        }

        @Override
        public Clock withZone(ZoneId zone) {
            return this;
        }
    }
}
