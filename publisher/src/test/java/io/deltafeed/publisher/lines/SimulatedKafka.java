package io.deltafeed.publisher.lines;

import io.deltafeed.config.PublishConfig;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.log.LogHead;
import io.deltafeed.publisher.kafka.RecordLimit;
import io.deltafeed.publisher.kafka.Refusals;
import io.deltafeed.publisher.kafka.TopicInfo;
import io.deltafeed.publisher.table.Checkpoint;
import io.deltafeed.publisher.table.Target;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** One checkpoint partition's transactions, as Kafka's coordinator decides them. */
final class SimulatedKafka {
    /** Where the simulation may step in: freeze the caller, crash it, or spoil a commit. */
    interface Hooks {
        void interleave();

        Fate fate();

        boolean coin();

        /** How many of these lines a slow link takes in one transaction. */
        int linesInTime(int lines);

        long nanoTime();
    }

    enum Fate {
        COMMITTED,
        /** The answer is lost. */
        COMMITTED_UNSEEN,
        /** The request is still on its way when the caller gives up. */
        DELAYED,
        /** A topic refuses it, and it is aborted. */
        REFUSED
    }

    final Map<String, List<LineRecord>> lines = new HashMap<>();
    final Map<String, byte[]> checkpoints = new HashMap<>();

    /** The table whose topic takes nothing, in a way that no check shows and that costs the producer. */
    String stuckTable;

    int transactionsGivenUp;

    private final Refusals refusals;
    private final boolean fences;
    private final Hooks hooks;
    private final List<LineBatch> delayed = new ArrayList<>();
    private int epoch;

    SimulatedKafka(boolean fences, Hooks hooks) {
        this.fences = fences;
        this.hooks = hooks;
        this.refusals = new Refusals(hooks::nanoTime);
    }

    TransactionLog open() {
        int own = ++epoch;
        if (fences) {
            decideDelayed();
        }
        hooks.interleave();
        Log log = new Log(own);
        hooks.interleave();
        return log;
    }

    void decideDelayed() {
        delayed.stream().filter(batch -> hooks.coin()).forEach(this::apply);
        delayed.clear();
    }

    private void apply(LineBatch batch) {
        lines.computeIfAbsent(batch.table(), table -> new ArrayList<>()).addAll(batch.lines());
        checkpoints.put(batch.table(), batch.checkpoint().toJson());
    }

    private final class Log implements TransactionLog {
        private final int own;
        private final Map<String, byte[]> known = new HashMap<>(checkpoints);
        private final List<String> tablesWithLines = lines.entrySet().stream()
                .filter(table -> !table.getValue().isEmpty())
                .map(Map.Entry::getKey)
                .toList();

        Log(int own) {
            this.own = own;
        }

        @Override
        public Checkpoint checkpoint(String table) {
            return known.containsKey(table) ? Checkpoint.fromJson(known.get(table)) : null;
        }

        @Override
        public List<LineBatch> commit(List<LineBatch> batches) {
            return List.of(commit(batches.get(0)));
        }

        private LineBatch commit(LineBatch whole) {
            hooks.interleave();
            if (fences && own != epoch) {
                throw ErrorCode.KAFKA_UNAVAILABLE.error("Fenced.");
            }
            if (whole.table().equals(stuckTable) && !whole.lines().isEmpty()) {
                DeltafeedException stuck = ErrorCode.KAFKA_UNAVAILABLE.error("Stuck.");
                refusals.add(whole.topic(), stuck);
                transactionsGivenUp++;
                throw stuck;
            }
            LineBatch batch = whole.first(hooks.linesInTime(whole.lines().size()));
            Fate fate = hooks.fate();
            switch (fate) {
                case COMMITTED, COMMITTED_UNSEEN -> apply(batch);
                case DELAYED -> delayed.add(batch);
                case REFUSED -> throw ErrorCode.KAFKA_DENIED.error("Denied.");
            }
            hooks.interleave();
            if (fate != Fate.COMMITTED) {
                throw ErrorCode.KAFKA_UNAVAILABLE.error("Timed out.");
            }
            known.put(batch.table(), batch.checkpoint().toJson());
            return batch;
        }

        @Override
        public boolean wasWrittenAt(String table, LogHead head) {
            return false;
        }

        @Override
        public Target newTarget(String table, PublishConfig publish) {
            return new Target(
                    publish.topic(), "id", 0, Target.spell(publish.format()), Target.spell(publish.feed()), 1);
        }

        @Override
        public Optional<TopicInfo> topic(String name) {
            return Optional.of(refusals.admit(
                    new TopicInfo(name, "id", 1, List.of("delete"), new RecordLimit(1 << 20, 1 << 20, Set.of()))));
        }

        @Override
        public int checkpointPartitions() {
            return 1;
        }

        @Override
        public boolean holdsLines(TopicInfo topic, String table) {
            return tablesWithLines.contains(table);
        }

        @Override
        public boolean holdsCheckpointElsewhere(String table) {
            return false;
        }

        @Override
        public void close() {}
    }
}
