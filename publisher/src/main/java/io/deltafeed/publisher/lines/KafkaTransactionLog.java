package io.deltafeed.publisher.lines;

import static java.util.Objects.requireNonNull;

import io.deltafeed.config.PublishConfig;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.log.LogHead;
import io.deltafeed.publisher.kafka.Cluster;
import io.deltafeed.publisher.kafka.FailedTransaction;
import io.deltafeed.publisher.kafka.NumberHeader;
import io.deltafeed.publisher.kafka.PacedProducer;
import io.deltafeed.publisher.kafka.TopicInfo;
import io.deltafeed.publisher.kafka.TopicReader;
import io.deltafeed.publisher.kafka.TopicSettings;
import io.deltafeed.publisher.kafka.Topics;
import io.deltafeed.publisher.table.Checkpoint;
import io.deltafeed.publisher.table.Target;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;

/** One checkpoint partition, and the producer with its transactional id. */
public final class KafkaTransactionLog implements TransactionLog {
    /** How long a transaction may wait for Kafka before it is ended early. */
    private static final Duration PATIENCE = Duration.ofMillis(500);

    /** Consumers like whole versions, so a version is split only after this longer wait. */
    private static final Duration PATIENCE_BEFORE_SPLITTING = Duration.ofMillis(1500);

    /** A checkpoint stays unparsed, so that a corrupt one stops only its own table. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record Stored(byte[] checkpoint, Optional<String> headStamp) {
        static Stored of(ConsumerRecord<String, byte[]> record) {
            return new Stored(record.value(), CheckpointHeaders.headStamp(record.headers()));
        }
    }

    private final Cluster cluster;
    private final TopicInfo checkpointTopic;
    private final int partition;
    private final PacedProducer<String> producer;
    private final Map<String, Stored> checkpoints = new ConcurrentHashMap<>();

    private final long fencedNanos;

    /** Fences whoever owns the partition. */
    public KafkaTransactionLog(Cluster cluster, TopicInfo checkpointTopic, int partition) {
        this.cluster = cluster;
        this.checkpointTopic = checkpointTopic;
        this.partition = partition;
        String transactionalId = cluster.name() + "-" + partition;
        this.producer = cluster.clients().pacedProducer(transactionalId, cluster);
        try {
            // In this order: until the earlier owner is fenced and its last transaction decided, the checkpoints may
            // change.
            producer.initTransactions();
            this.fencedNanos = System.nanoTime();
            List<TopicPartition> own = List.of(new TopicPartition(checkpointTopic.name(), partition));
            checkpoints.putAll(cluster.reader().lastRecords(own, TopicReader.End.LOG_END, Stored::of));
        } catch (RuntimeException e) {
            producer.close(Duration.ZERO);
            throw cluster.clients().explain(e, "use the transactional id " + transactionalId);
        }
    }

    @Override
    public @Nullable Checkpoint checkpoint(String table) {
        Stored stored = checkpoints.get(table);
        return stored == null ? null : Checkpoint.fromJson(stored.checkpoint());
    }

    @Override
    public boolean wasWrittenAt(String table, LogHead head) {
        Stored stored = checkpoints.get(table);
        return stored != null
                && stored.headStamp().isPresent()
                && stored.headStamp().equals(head.stamp());
    }

    @Override
    public List<LineBatch> commit(List<LineBatch> batches) {
        return commit(batches, CheckpointHeaders::of);
    }

    /** Puts another checkpoint in the place of a table's. */
    public void move(String table, Checkpoint checkpoint) {
        commit(List.of(LineBatch.withoutLines(table, checkpoint)), batch -> CheckpointHeaders.ofMove());
    }

    @Override
    public Target newTarget(String table, PublishConfig publish) {
        if (!publish.lines()) {
            return Target.withoutTopic(publish, checkpointPartitions());
        }
        TopicInfo topic =
                cluster.topics().ensure(publish.topic(), publish.partitions(), TopicSettings.ofLines(publish));
        return new Target(
                topic.name(),
                topic.id(),
                Topics.partitionOf(table, topic.partitions()),
                Target.spell(publish.format()),
                Target.spell(publish.feed()),
                checkpointPartitions());
    }

    @Override
    public Optional<TopicInfo> topic(String name) {
        return cluster.topics().find(name);
    }

    @Override
    public int checkpointPartitions() {
        return checkpointTopic.partitions();
    }

    @Override
    public boolean holdsLines(TopicInfo topic, String table) {
        return cluster.holds(
                topic, record -> NumberHeader.VERSION.in(record) < 0 ? null : record.key(), table, fencedNanos);
    }

    @Override
    public boolean holdsCheckpointElsewhere(String table) {
        return cluster.holds(checkpointTopic, ConsumerRecord::key, table, fencedNanos)
                && !checkpoints.containsKey(table);
    }

    /** The producer ends a commit that is under way, and aborts any other open transaction. */
    @Override
    public void close() {
        producer.close(Duration.ofSeconds(1));
    }

    private List<LineBatch> commit(List<LineBatch> batches, Function<LineBatch, Headers> checkpointHeaders) {
        try {
            producer.beginTransaction();
            List<LineBatch> sent = new ArrayList<>();
            Map<String, Stored> reached = new HashMap<>();
            for (LineBatch batch : batches) {
                LineBatch part = batch.first(sendLines(batch));
                sent.add(part);
                reached.put(part.table(), sendCheckpoint(part, checkpointHeaders.apply(part)));
                if (producer.window().hasWaited(PATIENCE) || producer.window().isInLongThrottle()) {
                    break;
                }
            }
            producer.commitTransaction();
            checkpoints.putAll(reached);
            return sent;
        } catch (KafkaException | IllegalStateException e) {
            DeltafeedException failure = afterAborting(cluster.clients().explain(e, "write to " + topicsOf(batches)));
            if (failure.isPassing() && e instanceof FailedTransaction failed) {
                cluster.topics().learnFrom(failed);
            }
            throw failure;
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A failed send fails the commit.
    private Stored sendCheckpoint(LineBatch batch, Headers headers) {
        byte[] checkpoint = batch.checkpoint().toJson();
        producer.send(new ProducerRecord<>(checkpointTopic.name(), partition, batch.table(), checkpoint, headers));
        return new Stored(checkpoint, CheckpointHeaders.headStamp(headers));
    }

    private String topicsOf(List<LineBatch> batches) {
        String ofLines = batches.stream()
                .filter(batch -> !batch.lines().isEmpty())
                .map(batch -> batch.checkpoint().target().topic())
                .distinct()
                .collect(Collectors.joining(", "));
        return (ofLines.isEmpty() ? "the topic " : "the topics " + ofLines + " and ") + checkpointTopic.name();
    }

    /** Returns how many it has sent. */
    @SuppressWarnings("FutureReturnValueIgnored") // A failed send fails the commit.
    private int sendLines(LineBatch batch) {
        Target target = batch.checkpoint().target();
        if (!batch.lines().isEmpty()) {
            producer.writeFor(batch.table(), requireNonNull(batch.topic()));
        }
        int sent = 0;
        for (LineRecord line : batch.lines()) {
            producer.send(new ProducerRecord<>(
                    target.topic(), target.partition(), batch.table(), line.value(), LineHeaders.of(line)));
            sent++;
            boolean isSplitAlready = line.index() >= sent;
            if ((line.last() || isSplitAlready)
                    ? producer.window().hasHadShare(1, PATIENCE)
                    : producer.window().hasWaited(PATIENCE_BEFORE_SPLITTING)) {
                break;
            }
        }
        return sent;
    }

    /** A refusal leaves the producer usable only if its transaction can be aborted. */
    private DeltafeedException afterAborting(DeltafeedException failure) {
        if (failure.isPassing()) {
            return failure;
        }
        try {
            producer.abortTransaction();
            return failure;
        } catch (KafkaException | IllegalStateException e) {
            return ErrorCode.KAFKA_UNAVAILABLE.error(failure.getMessage(), e);
        }
    }
}
