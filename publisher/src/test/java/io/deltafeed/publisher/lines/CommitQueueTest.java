package io.deltafeed.publisher.lines;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.deltafeed.config.PublishConfig;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.log.LogHead;
import io.deltafeed.publisher.kafka.TopicInfo;
import io.deltafeed.publisher.table.Checkpoint;
import io.deltafeed.publisher.table.Origin;
import io.deltafeed.publisher.table.Target;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class CommitQueueTest {
    private final List<List<String>> transactions = new CopyOnWriteArrayList<>();
    private final List<DeltafeedException> losses = new CopyOnWriteArrayList<>();
    private final Map<String, Checkpoint> checkpoints = new ConcurrentHashMap<>();
    private final CompletableFuture<Void> firstMayEnd = new CompletableFuture<>();
    private final List<CompletableFuture<String>> outcomes = new ArrayList<>();
    private final CommitQueue queue = new CommitQueue(Log::new, losses::add);
    private UnaryOperator<List<LineBatch>> kafka = batches -> batches;

    /** The first transaction lasts until all other batches wait behind it. */
    @BeforeEach
    void holdTheTurn() {
        send("first", null, 1);
    }

    @Test
    void smallBatchesThatWaitShareATransactionAndALargeOneDoesNot() {
        send("a", null, 1);
        send("b", null, 1);
        send("large", null, 20_000);
        send("c", null, 1);

        assertThat(outcomes()).containsOnly("committed");
        assertThat(transactions).containsExactly(List.of("first"), List.of("a", "b"), List.of("large"), List.of("c"));
    }

    @Test
    void aBatchFromAnotherCheckpointIsLeftOutEvenIfItsRivalHasJustWaitedWithIt() {
        send("a", null, 1);
        send("b", at(7), 1);
        send("a", null, 1);

        assertThat(outcomes()).containsExactly("committed", "committed", "moved", "moved");
        assertThat(transactions).containsExactly(List.of("first"), List.of("a"));
    }

    @Test
    void whatASlowLinkLeavesOverIsCommittedNext() {
        kafka = batches -> batches.subList(0, 1);
        send("a", null, 1);
        send("b", null, 1);
        send("c", null, 1);

        assertThat(outcomes()).containsOnly("committed");
        assertThat(transactions).containsExactly(List.of("first"), List.of("a"), List.of("b"), List.of("c"));
    }

    @Test
    void aRefusalStopsOnlyTheTableThatItIsAbout() {
        kafka = failingFor("b", ErrorCode.KAFKA_DENIED);
        send("a", null, 1);
        send("b", null, 1);
        send("c", null, 1);

        assertThat(outcomes()).containsExactly("committed", "committed", "KAFKA_DENIED", "committed");
        assertThat(losses).isEmpty();
    }

    @Test
    void noBatchOfATransactionOfUnknownOutcomeIsSentAgain() {
        kafka = failingFor("b", ErrorCode.KAFKA_UNAVAILABLE);
        send("a", null, 1);
        send("b", null, 1);

        assertThat(outcomes()).containsExactly("committed", "KAFKA_UNAVAILABLE", "KAFKA_UNAVAILABLE");
        assertThat(transactions).containsExactly(List.of("first"));
        assertThat(losses).hasSize(1);
    }

    private static UnaryOperator<List<LineBatch>> failingFor(String table, ErrorCode code) {
        return batches -> {
            if (batches.stream().anyMatch(batch -> batch.table().equals(table))) {
                throw code.error("It fails.");
            }
            return batches;
        };
    }

    private static Checkpoint at(long version) {
        Origin origin = new Origin(0, 0, null);
        Target target = new Target("topic", "id", 0, "delta", "changes", 1);
        return new Checkpoint(version, null, "id", null, target, origin, origin, null, null);
    }

    /** Returns once the batch waits. */
    private void send(String table, Checkpoint from, int bytes) {
        LineRecord line = new LineRecord(at(0).anchor(), 0, 1, true, false, new byte[bytes]);
        LineBatch batch = new LineBatch(table, null, List.of(line), at(0), null, null);
        CompletableFuture<String> outcome = new CompletableFuture<>();
        Thread sender = new Thread(() -> {
            try {
                outcome.complete(queue.commit(from, batch, Duration.ZERO).isPresent() ? "committed" : "moved");
            } catch (DeltafeedException e) {
                outcome.complete(e.code().name());
            }
        });
        outcomes.add(outcome);
        sender.start();
        await().pollInterval(Duration.ofMillis(1)).until(() -> sender.getState() == Thread.State.WAITING);
    }

    private List<String> outcomes() {
        firstMayEnd.complete(null);
        return outcomes.stream().map(CompletableFuture::join).toList();
    }

    private final class Log implements TransactionLog {
        @Override
        public Checkpoint checkpoint(String table) {
            return checkpoints.get(table);
        }

        @Override
        public List<LineBatch> commit(List<LineBatch> batches) {
            firstMayEnd.join();
            List<LineBatch> committed = kafka.apply(batches);
            committed.forEach(batch -> checkpoints.put(batch.table(), batch.checkpoint()));
            transactions.add(committed.stream().map(LineBatch::table).toList());
            return committed;
        }

        @Override
        public boolean wasWrittenAt(String table, LogHead head) {
            throw new UnsupportedOperationException();
        }

        @Override
        public Target newTarget(String table, PublishConfig publish) {
            throw new UnsupportedOperationException();
        }

        @Override
        public Optional<TopicInfo> topic(String name) {
            throw new UnsupportedOperationException();
        }

        @Override
        public int checkpointPartitions() {
            return 1;
        }

        @Override
        public boolean holdsLines(TopicInfo topic, String table) {
            throw new UnsupportedOperationException();
        }

        @Override
        public boolean holdsCheckpointElsewhere(String table) {
            throw new UnsupportedOperationException();
        }

        @Override
        public void close() {}
    }
}
