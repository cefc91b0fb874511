package io.deltafeed.publisher.admin;

import io.deltafeed.core.ErrorCode;
import io.deltafeed.publisher.kafka.Cluster;
import io.deltafeed.publisher.kafka.TopicInfo;
import io.deltafeed.publisher.kafka.Topics;
import java.time.Duration;
import java.util.Map;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** A topic's committed records as text, from its start unless told otherwise. It joins no group. */
public final class TopicTail implements AutoCloseable {
    private static final Duration POLL = Duration.ofMillis(100);

    private final Cluster cluster;
    private final String topic;
    private final boolean follow;
    private final Consumer<String, String> consumer;
    private final Map<TopicPartition, Long> ends;

    TopicTail(Cluster cluster, String topic, boolean follow) {
        TopicInfo found = cluster.topics()
                .describe(topic)
                .orElseThrow(() -> ErrorCode.TOPIC_UNUSABLE.error(
                        "There is no topic " + topic + " yet. 'deltafeed publish' creates it."));
        this.cluster = cluster;
        this.topic = topic;
        this.follow = follow;
        this.ends = cluster.topics()
                .offsets(Topics.partitionsOf(found), OffsetSpec.latest(), IsolationLevel.READ_COMMITTED);
        this.consumer = cluster.clients().textReader();
        consumer.assign(ends.keySet());
    }

    /** Leaves out what the topic holds already. */
    public void skipToEnd() {
        ends.forEach(consumer::seek);
    }

    /** What arrives within a moment, which may be nothing. Unless following, null once the first end is reached. */
    public @Nullable ConsumerRecords<String, String> poll() {
        try {
            if (!follow
                    && ends.entrySet().stream().allMatch(end -> consumer.position(end.getKey()) >= end.getValue())) {
                return null;
            }
            return consumer.poll(POLL);
        } catch (KafkaException e) {
            throw cluster.clients().explain(e, "read the topic " + topic);
        }
    }

    @Override
    public void close() {
        consumer.close();
    }
}
