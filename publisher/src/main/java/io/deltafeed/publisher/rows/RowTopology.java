package io.deltafeed.publisher.rows;

import io.deltafeed.publisher.kafka.Cluster;
import io.deltafeed.publisher.kafka.TopicSettings;
import io.deltafeed.runtime.HeapPlan;
import java.nio.file.Path;
import java.util.Map;
import java.util.Properties;
import java.util.UUID;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.state.Stores;

/**
 * One topology for all tables, so that they come and go without a new one.
 *
 * <pre>
 * checkpoints, ticks --> processor --> events, progress records, rejects and ticks
 *                            |
 *                         cursors
 * </pre>
 */
final class RowTopology {
    static final String PROCESSOR = "rows";

    private static final String SOURCE = "checkpoints-and-ticks";

    private static final Map<String, String> DEFAULTS = Map.of(
            // A dead owner's open transaction holds up its successor until it times out.
            "transaction.timeout.ms",
            "3000",
            // Neither source has to wait for the other.
            "max.task.idle.ms",
            "-1",
            "poll.ms",
            String.valueOf(RowProcessor.LOOK_INTERVAL.toMillis()),
            // Cursors are restored in a moment, so no task needs to wait for a warm copy.
            "acceptable.recovery.lag",
            String.valueOf(Long.MAX_VALUE),
            "enable.metrics.push",
            "false");

    private RowTopology() {}

    static Topology of(RowProcessor.Shared shared) {
        return new Topology()
                .addSource(
                        SOURCE,
                        new StringDeserializer(),
                        new ByteArrayDeserializer(),
                        shared.checkpointTopic(),
                        shared.topics().ticks())
                .addProcessor(PROCESSOR, () -> new RowProcessor(shared), SOURCE)
                .addStateStore(
                        Stores.keyValueStoreBuilder(
                                        Stores.inMemoryKeyValueStore(RowTopics.STORE),
                                        Serdes.String(),
                                        Serdes.ByteArray())
                                .withLoggingEnabled(TopicSettings.STATE.all()),
                        PROCESSOR);
    }

    /** Half of the cores send what the other half reads. */
    private static int streamThreads(RowTopics topics) {
        long wanted = Math.min(Runtime.getRuntime().availableProcessors() / 2, HeapPlan.MAX_SENDING_THREADS);
        return (int) Math.max(1, Math.min(wanted, topics.partitions()));
    }

    static Properties settings(Cluster cluster, RowTopics topics) {
        Properties settings = new Properties();
        cluster.topics().replicationFactor().ifPresent(factor -> settings.put("replication.factor", factor.intValue()));
        settings.putAll(cluster.clients().streamsSettings(DEFAULTS));
        settings.put("application.id", topics.applicationId());
        // With an instance id, a thread that has dropped its tasks gets them back at once, without a rebalance.
        settings.put("group.instance.id", UUID.randomUUID().toString());
        settings.put("processing.guarantee", "exactly_once_v2");
        settings.put("num.stream.threads", streamThreads(topics));
        // With its one store in memory, Kafka Streams never creates this. It must not find another's files there.
        settings.put(
                "state.dir",
                Path.of(System.getProperty("java.io.tmpdir"), "deltafeed-" + UUID.randomUUID())
                        .toString());
        return settings;
    }
}
