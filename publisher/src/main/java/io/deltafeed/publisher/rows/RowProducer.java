package io.deltafeed.publisher.rows;

import static java.util.Objects.requireNonNull;

import io.deltafeed.core.ErrorCode;
import io.deltafeed.publisher.kafka.Cluster;
import io.deltafeed.publisher.kafka.FailedTransaction;
import io.deltafeed.publisher.kafka.PacedProducer;
import io.deltafeed.publisher.kafka.TopicInfo;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Future;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.ProducerFencedException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The producer of one thread of Kafka Streams. Streams would end the thread for a topic's fault, and with it the rows
 * of all tables. So a failed transaction is reported as a fencing: Streams then drops its tasks, takes a new producer,
 * and restores the cursors, within a moment.
 */
final class RowProducer extends PacedProducer<byte[]> {
    private static final Logger LOG = LoggerFactory.getLogger(RowProducer.class);

    /** Kafka Streams gives a processor no way to its producer, but runs both on one thread. */
    private static final ThreadLocal<RowProducer> OF_THREAD = new ThreadLocal<>();

    private final Cluster cluster;
    private final Set<String> ownTopics;
    private final Map<String, TopicInfo> written = new HashMap<>();
    /** Streams tries once for each task before it gives up, and one timeout is enough. */
    private @Nullable TimeoutException initTimeout;

    private String topic = "";
    private @Nullable Callback reporter;

    RowProducer(Map<String, Object> settings, Cluster cluster, RowTopics topics) {
        super(settings, new ByteArraySerializer(), cluster);
        this.cluster = cluster;
        this.ownTopics = Set.of(topics.ticks(), topics.cursors());
    }

    static RowProducer ofThisThread() {
        return requireNonNull(OF_THREAD.get());
    }

    /**
     * Kafka cannot abort the last transaction while one of its partitions is offline, and keeps the transactional id
     * until then. Streams would wait five minutes for that. A new run of the topology has new ids.
     */
    @Override
    public void initTransactions() {
        OF_THREAD.set(this);
        try {
            if (initTimeout == null) {
                super.initTransactions();
                return;
            }
        } catch (TimeoutException e) {
            initTimeout = e;
        }
        throw new KafkaException("The transactional id is not free.", initTimeout);
    }

    /** A producer that knew an earlier form of the topic could choose a key's partition among the wrong ones. */
    @Override
    public void writeFor(String table, TopicInfo now) {
        TopicInfo before = written.put(now.name(), now);
        if (before != null && (!before.id().equals(now.id()) || before.partitions() != now.partitions())) {
            giveUp(ErrorCode.KAFKA_UNAVAILABLE.error(
                    "The topic " + now.name() + " has been created again, or has gained partitions."));
        }
        super.writeFor(table, now);
    }

    @Override
    public void beginTransaction() {
        topic = "";
        super.beginTransaction();
    }

    /**
     * The callback that Streams gives an event keeps it in memory until the broker answers, which doubles the work of
     * the garbage collector. Only a failure matters, so the first callback of a run of events reports for all of them.
     */
    @Override
    public Future<RecordMetadata> send(ProducerRecord<byte[], byte[]> record, @Nullable Callback callback) {
        if (!record.topic().equals(topic) || ownTopics.contains(topic)) {
            topic = record.topic();
            reporter = ownTopics.contains(topic) ? callback : onlyFailures(requireNonNull(callback));
        }
        return super.send(record, reporter);
    }

    @Override
    public void sendOffsetsToTransaction(Map<TopicPartition, OffsetAndMetadata> offsets, ConsumerGroupMetadata group) {
        asFencing(() -> {
            awaitRecords();
            super.sendOffsetsToTransaction(offsets, group);
        });
    }

    @Override
    public void commitTransaction() {
        asFencing(super::commitTransaction);
    }

    /** The next producer of this thread has the same transactional id, and aborts what this one leaves. */
    @Override
    public void abortTransaction() {
        if (!hasFailed()) {
            super.abortTransaction();
        }
    }

    @Override
    public void close() {
        close(hasFailed() ? Duration.ZERO : Duration.ofMillis(Long.MAX_VALUE));
    }

    private void asFencing(Runnable step) {
        try {
            step.run();
        } catch (FailedTransaction failure) {
            LOG.info("The rows go back to their last transaction. {}", failure.getMessage());
            cluster.topics().learnFrom(failure);
            throw new ProducerFencedException(failure.getMessage());
        }
    }

    private static Callback onlyFailures(Callback callback) {
        return (sent, failure) -> {
            if (failure != null) {
                callback.onCompletion(sent, failure);
            }
        };
    }
}
