package io.deltafeed.publisher.rows;

import io.deltafeed.core.ErrorCode;
import io.deltafeed.publisher.kafka.Cluster;
import io.deltafeed.publisher.kafka.TopicInfo;
import io.deltafeed.publisher.kafka.TopicSettings;
import io.deltafeed.publisher.kafka.Topics;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.streams.CloseOptions;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.errors.StreamsUncaughtExceptionHandler.StreamThreadExceptionResponse;
import org.apache.kafka.streams.processor.StateRestoreListener;
import org.jspecify.annotations.Nullable;

/** One run of Kafka Streams, from joining its group to closing or failing. */
final class TopologyRun implements AutoCloseable {

    private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(5);
    /** A rebalance takes seconds. Kafka Streams itself would wait for a task's cursors for good, and say nothing. */
    private static final Duration LONGEST_STANDSTILL = Duration.ofSeconds(30);

    private final RowTopics topics;
    private final Set<Integer> owned = ConcurrentHashMap.newKeySet();

    private final KafkaStreams streams;
    private volatile @Nullable Throwable failure;
    private volatile long progressNanos = System.nanoTime();

    TopologyRun(Cluster cluster, RowSink.Context sinks) {
        TopicInfo checkpoints = cluster.ensureCheckpointTopic();
        this.topics = new RowTopics(cluster.name(), checkpoints.partitions());
        if (cluster.topics()
                        .ensure(topics.ticks(), topics.partitions(), TopicSettings.TICKS)
                        .partitions()
                != topics.partitions()) {
            throw ErrorCode.TOPIC_UNUSABLE.error("The topic " + topics.ticks() + " must have " + topics.partitions()
                    + " partitions, as the checkpoint topic has. Delete it: it holds nothing of value.");
        }
        // Kafka Streams would create this topic too, but gives up if the cluster refuses a tuning.
        cluster.topics().ensure(topics.cursors(), topics.partitions(), TopicSettings.STATE);
        var shared = new RowProcessor.Shared(cluster, checkpoints.name(), topics, owned, sinks);
        this.streams = cluster.clients()
                .create(() -> new KafkaStreams(
                        RowTopology.of(shared),
                        RowTopology.settings(cluster, topics),
                        new StreamsClients(cluster, topics)));
        streams.setUncaughtExceptionHandler(cause -> {
            failure = cause;
            return StreamThreadExceptionResponse.SHUTDOWN_CLIENT;
        });
        streams.setStateListener((now, before) -> progressNanos = System.nanoTime());
        streams.setGlobalStateRestoreListener(new RestoreProgress());
        streams.start();
    }

    /** Whether the group has settled, and this process runs its share. */
    boolean isRunning() {
        return streams.state() == KafkaStreams.State.RUNNING;
    }

    boolean owns(String table) {
        return owned.contains(Topics.partitionOf(table, topics.partitions()));
    }

    @Nullable
    Throwable failure() {
        Throwable cause = failure;
        if (cause == null && streams.state().hasCompletedShutdown()) {
            return new KafkaException("Kafka Streams has shut down");
        } else if (cause == null && !isRunning() && System.nanoTime() - progressNanos > LONGEST_STANDSTILL.toNanos()) {
            return ErrorCode.KAFKA_UNAVAILABLE.error("This publisher has waited " + LONGEST_STANDSTILL.toSeconds()
                    + " s for its share of the rows, and starts them again. If this repeats, look for an open transaction in "
                    + topics.cursors() + ".");
        }
        return cause;
    }

    /** Commits what is open and leaves the group, so that another process takes over at once. */
    @Override
    public void close() {
        streams.close(CloseOptions.timeout(CLOSE_TIMEOUT)
                .withGroupMembershipOperation(CloseOptions.GroupMembershipOperation.LEAVE_GROUP));
    }

    private final class RestoreProgress implements StateRestoreListener {
        @Override
        public void onBatchRestored(TopicPartition partition, String store, long endOffset, long records) {
            progressNanos = System.nanoTime();
        }

        @Override
        public void onRestoreStart(TopicPartition partition, String store, long startOffset, long endOffset) {}

        @Override
        public void onRestoreEnd(TopicPartition partition, String store, long records) {}
    }
}
