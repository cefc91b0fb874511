package io.deltafeed.publisher.rows;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.deltafeed.config.RowsConfig;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.Json;
import io.deltafeed.publisher.kafka.Cluster;
import io.deltafeed.publisher.kafka.TopicInfo;
import io.deltafeed.publisher.kafka.TopicReader;
import io.deltafeed.publisher.kafka.TopicSettings;
import io.deltafeed.publisher.table.Checkpoint;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** A {@link Takeover} of a partition of the real cluster. */
final class KafkaTakeover implements Takeover {
    private static final String SOURCE = "\"source\":{\"connector\":\"deltafeed\",\"table\":\"";

    private final Cluster cluster;
    private final TopicPartition partition;
    private final long nanos = System.nanoTime();
    private @Nullable Map<String, byte[]> checkpoints;

    KafkaTakeover(Cluster cluster, TopicPartition partition) {
        this.cluster = cluster;
        this.partition = partition;
    }

    @Override
    public synchronized boolean hasOverruled(String table, Checkpoint checkpoint) {
        if (checkpoints == null) {
            checkpoints = cluster.reader().lastValues(List.of(partition), TopicReader.End.STABLE);
        }
        byte[] last = checkpoints.get(table);
        try {
            return last != null
                    && Checkpoint.fromJson(last).rows().epoch()
                            > checkpoint.rows().epoch();
        } catch (DeltafeedException unreadable) {
            // A move replaces that checkpoint, so the next attempt has to read the partition again.
            checkpoints = null;
            throw unreadable;
        }
    }

    @Override
    public TopicInfo ensureTopic(RowsConfig rows) {
        return cluster.topics().ensure(rows.topic(), rows.partitions(), TopicSettings.of(rows));
    }

    @Override
    public Optional<TopicInfo> topic(String name) {
        return cluster.topics().find(name);
    }

    @Override
    public void requireWritable(String topic) {
        cluster.topics().requireWritable(topic);
    }

    @Override
    public boolean holdsEvents(TopicInfo topic, String table) {
        return cluster.holds(topic, KafkaTakeover::tableOf, table, nanos);
    }

    /** The envelope's source comes last, after any column of that name. */
    private static @Nullable String tableOf(ConsumerRecord<String, byte[]> record) {
        String value = new String(record.value(), UTF_8);
        int start = value.lastIndexOf(SOURCE);
        int end = value.lastIndexOf("\",\"version\":");
        return start < 0 || end < start + SOURCE.length()
                ? null
                : Json.MAPPER.readValue(value.substring(start + SOURCE.length() - 1, end + 1), String.class);
    }
}
