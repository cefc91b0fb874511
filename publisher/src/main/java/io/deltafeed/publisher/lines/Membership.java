package io.deltafeed.publisher.lines;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Threads;
import io.deltafeed.publisher.kafka.Cluster;
import io.deltafeed.publisher.kafka.TopicInfo;
import io.deltafeed.publisher.kafka.Topics;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * This process's place in the consumer group that shares out the checkpoint partitions. The group only decides who
 * should try; that no two owners ever both succeed rests on fencing alone.
 */
final class Membership implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Membership.class);
    private static final Duration POLL = Duration.ofMillis(200);
    private static final Duration PROBE_INTERVAL = Duration.ofSeconds(5);
    private static final Duration RETRY_DELAY = Duration.ofSeconds(2);
    private static final Duration LEAVE_TIMEOUT = Duration.ofSeconds(2);

    /** Called on the membership's thread. */
    public interface Listener {
        /** All that the group has just granted, or confirmed. */
        void owns(TopicInfo checkpointTopic, Set<Integer> partitions);

        void releases(Set<Integer> partitions);

        void sawMove(int partition);
    }

    private final Cluster cluster;
    private final Listener listener;
    private final Thread thread;
    private final CountDownLatch closing = new CountDownLatch(1);
    private final AtomicReference<@Nullable Long> rejoinAtNanos = new AtomicReference<>();
    private volatile @Nullable String memberId;
    private volatile @Nullable DeltafeedException failure;

    public Membership(Cluster cluster, Listener listener) {
        this.cluster = cluster;
        this.listener = listener;
        this.thread = Threads.named("group").newThread(this::run);
    }

    public void start() {
        thread.start();
    }

    /** Asks the group again what this process owns. */
    public void rejoinAfter(Duration delay) {
        rejoinAtNanos.compareAndSet(null, System.nanoTime() + delay.toNanos());
    }

    public boolean isAlive() {
        return thread.isAlive();
    }

    /** This process's id in the group, or null while it is not in it. */
    public @Nullable String memberId() {
        return memberId;
    }

    /** What keeps this process from Kafka now, if anything does. */
    public @Nullable DeltafeedException failure() {
        return failure;
    }

    /** Releases the partitions and leaves the group, so that others take over without waiting for a timeout. */
    @Override
    public void close() {
        closing.countDown();
        try {
            thread.join(LEAVE_TIMEOUT.multipliedBy(2).toMillis());
            thread.interrupt();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void run() {
        try {
            do {
                try {
                    participate(cluster.ensureCheckpointTopic());
                } catch (KafkaException | DeltafeedException e) {
                    report(cluster.clients().explain(e, "take part in the group " + cluster.name()));
                }
            } while (!closing.await(RETRY_DELAY.toMillis(), TimeUnit.MILLISECONDS));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** Stays in the group until this is closed, or until the checkpoint topic is replaced or gains partitions. */
    private void participate(TopicInfo checkpointTopic) {
        Consumer<String, byte[]> consumer = cluster.clients().member(cluster.name());
        try {
            consumer.subscribe(List.of(checkpointTopic.name()), new Rebalances(consumer, checkpointTopic));
            long probedNanos = System.nanoTime();
            while (closing.getCount() > 0) {
                for (ConsumerRecord<String, byte[]> record : consumer.poll(POLL)) {
                    if (CheckpointHeaders.isMove(record.headers())) {
                        listener.sawMove(record.partition());
                    }
                }
                Long rejoinAt = rejoinAtNanos.get();
                if (rejoinAt != null && System.nanoTime() - rejoinAt >= 0) {
                    rejoinAtNanos.set(null);
                    consumer.enforceRebalance("a partition has to be opened again");
                }
                if (System.nanoTime() - probedNanos > PROBE_INTERVAL.toNanos()) {
                    probe(checkpointTopic);
                    probedNanos = System.nanoTime();
                }
            }
        } finally {
            memberId = null;
            listener.releases(numbers(Topics.partitionsOf(checkpointTopic)));
            consumer.close(CloseOptions.timeout(LEAVE_TIMEOUT));
        }
    }

    /** A consumer waits for an absent cluster in silence, so ask in a way that fails. */
    private void probe(TopicInfo checkpointTopic) {
        TopicInfo now;
        try {
            now = cluster.ensureCheckpointTopic();
        } catch (DeltafeedException e) {
            report(e);
            return;
        }
        if (!now.id().equals(checkpointTopic.id()) || now.partitions() != checkpointTopic.partitions()) {
            throw ErrorCode.KAFKA_UNAVAILABLE.error(
                    "The topic " + now.name() + " has been created again, or has gained partitions.");
        }
        if (memberId != null) {
            recovered();
        }
    }

    private void report(DeltafeedException found) {
        DeltafeedException earlier = failure;
        failure = found;
        if (closing.getCount() > 0 && (earlier == null || !earlier.getMessage().equals(found.getMessage()))) {
            LOG.error("Nothing can be published for now ({}): {}", found.code(), found.getMessage());
        }
    }

    private void recovered() {
        if (failure != null) {
            failure = null;
            LOG.info("Kafka can be used again");
        }
    }

    private static Set<Integer> numbers(Collection<TopicPartition> partitions) {
        return partitions.stream().map(TopicPartition::partition).collect(Collectors.toSet());
    }

    private final class Rebalances implements ConsumerRebalanceListener {
        private final Consumer<String, byte[]> consumer;
        private final TopicInfo checkpointTopic;

        Rebalances(Consumer<String, byte[]> consumer, TopicInfo checkpointTopic) {
            this.consumer = consumer;
            this.checkpointTopic = checkpointTopic;
        }

        @Override
        public void onPartitionsAssigned(Collection<TopicPartition> added) {
            // The watch for moves starts before any checkpoint is read, so that no move can fall between the two.
            consumer.endOffsets(added)
                    .forEach((partition, end) -> consumer.seek(partition, Objects.requireNonNull(end)));
            listener.owns(checkpointTopic, numbers(consumer.assignment()));
            memberId = consumer.groupMetadata().memberId();
            recovered();
        }

        @Override
        public void onPartitionsRevoked(Collection<TopicPartition> revoked) {
            listener.releases(numbers(revoked));
        }
    }
}
