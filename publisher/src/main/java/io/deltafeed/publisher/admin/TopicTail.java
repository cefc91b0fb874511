package io.deltafeed.publisher.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.deltafeed.core.ErrorCode;
import io.deltafeed.publisher.kafka.Cluster;
import io.deltafeed.publisher.kafka.TopicInfo;
import io.deltafeed.publisher.kafka.Topics;
import io.deltafeed.registry.AvroText;
import io.deltafeed.registry.SchemaRegistry;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** A topic's committed records as text, from its start unless told otherwise. Avro is shown as JSON. It joins no group. */
public final class TopicTail implements AutoCloseable {
    private static final Duration POLL = Duration.ofMillis(100);

    private final Cluster cluster;
    private final String topic;
    private final boolean follow;
    private final Consumer<byte[], byte[]> consumer;
    private final Optional<AvroText> avro;
    private final Map<TopicPartition, Long> ends;

    TopicTail(Cluster cluster, Optional<SchemaRegistry> registry, String topic, boolean follow) {
        TopicInfo found = cluster.topics()
                .describe(topic)
                .orElseThrow(() -> ErrorCode.TOPIC_UNUSABLE.error(
                        "There is no topic " + topic + " yet. 'deltafeed publish' creates it."));
        this.cluster = cluster;
        this.topic = topic;
        this.follow = follow;
        this.avro = registry.map(AvroText::new);
        this.ends = cluster.topics()
                .offsets(Topics.partitionsOf(found), OffsetSpec.latest(), IsolationLevel.READ_COMMITTED);
        this.consumer = cluster.clients().byteReader();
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
            return asText(consumer.poll(POLL));
        } catch (KafkaException e) {
            throw cluster.clients().explain(e, "read the topic " + topic);
        }
    }

    @Override
    public void close() {
        consumer.close();
    }

    private ConsumerRecords<String, String> asText(ConsumerRecords<byte[], byte[]> polled) {
        Map<TopicPartition, List<ConsumerRecord<String, String>>> records = new HashMap<>();
        for (TopicPartition partition : polled.partitions()) {
            records.put(
                    partition,
                    polled.records(partition).stream()
                            .map(record -> new ConsumerRecord<>(
                                    record.topic(),
                                    record.partition(),
                                    record.offset(),
                                    record.timestamp(),
                                    record.timestampType(),
                                    record.serializedKeySize(),
                                    record.serializedValueSize(),
                                    text(record.key()),
                                    text(record.value()),
                                    record.headers(),
                                    record.leaderEpoch()))
                            .toList());
        }
        return new ConsumerRecords<>(records, polled.nextOffsets());
    }

    private @Nullable String text(byte @Nullable [] bytes) {
        return bytes == null
                ? null
                : avro.flatMap(reader -> reader.toJson(bytes)).orElseGet(() -> new String(bytes, UTF_8));
    }
}
