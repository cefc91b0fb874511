package io.deltafeed.publisher.verify;

import static java.util.Objects.requireNonNull;

import io.deltafeed.core.Sequence;
import io.deltafeed.publisher.kafka.Cluster;
import io.deltafeed.publisher.kafka.TopicInfo;
import io.deltafeed.publisher.kafka.Topics;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;

/** Reads a topic's committed records once, in stretches. One thread at a time. */
final class TopicPass {
    private final Cluster cluster;
    private final TopicInfo topic;
    private final VerifyOptions.Listener listener;
    private final Map<TopicPartition, Long> reached;
    private final long firstOffsets;

    TopicPass(Cluster cluster, TopicInfo topic, VerifyOptions.Listener listener) {
        this.cluster = cluster;
        this.topic = topic;
        this.listener = listener;
        this.reached = new HashMap<>(offsets(OffsetSpec.earliest(), IsolationLevel.READ_UNCOMMITTED));
        this.firstOffsets = sum(reached);
    }

    /** The next records, up to the first open transaction. */
    Sequence<List<ConsumerRecord<byte[], byte[]>>> toStableEnd() {
        return to(offsets(OffsetSpec.latest(), IsolationLevel.READ_COMMITTED));
    }

    /** The next records, with all that have been committed by now. It waits for open transactions. */
    Sequence<List<ConsumerRecord<byte[], byte[]>>> toLogEnd() {
        return to(offsets(OffsetSpec.latest(), IsolationLevel.READ_UNCOMMITTED));
    }

    /** Whether the topic has more than has been read. */
    boolean hasGrown() {
        return sum(offsets(OffsetSpec.latest(), IsolationLevel.READ_COMMITTED)) > sum(reached);
    }

    /** The first offset that retention has left in a partition. */
    long startOf(int partition) {
        return requireNonNull(offsets(OffsetSpec.earliest(), IsolationLevel.READ_UNCOMMITTED)
                .get(new TopicPartition(topic.name(), partition)));
    }

    private Sequence<List<ConsumerRecord<byte[], byte[]>>> to(Map<TopicPartition, Long> ends) {
        return cluster.reader().scan(Map.copyOf(reached), ends).map(polled -> {
            polled.nextOffsets().forEach((partition, next) -> reached.put(partition, next.offset()));
            long inAll = sum(ends) - firstOffsets;
            listener.progress(Math.min(sum(reached) - firstOffsets, inAll), inAll, "records of the topic");
            List<ConsumerRecord<byte[], byte[]>> records = new ArrayList<>(polled.count());
            polled.forEach(records::add);
            return records;
        });
    }

    private Map<TopicPartition, Long> offsets(OffsetSpec which, IsolationLevel isolation) {
        return cluster.topics().offsets(Topics.partitionsOf(topic), which, isolation);
    }

    private static long sum(Map<TopicPartition, Long> offsets) {
        return offsets.values().stream().mapToLong(Long::longValue).sum();
    }
}
