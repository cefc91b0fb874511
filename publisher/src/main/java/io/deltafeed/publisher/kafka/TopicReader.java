package io.deltafeed.publisher.kafka;

import io.deltafeed.core.Sequence;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;

/** Reads the committed records of partitions, up to the end that they had when reading began. */
public final class TopicReader {

    private final KafkaClients clients;
    private final Topics topics;

    public enum End {
        /** Waits for open transactions to be decided, so that nothing committed so far is missed. */
        LOG_END(IsolationLevel.READ_UNCOMMITTED),
        /** Stops at the first open transaction. */
        STABLE(IsolationLevel.READ_COMMITTED);

        private final IsolationLevel isolation;

        End(IsolationLevel isolation) {
            this.isolation = isolation;
        }
    }

    TopicReader(KafkaClients clients, Topics topics) {
        this.clients = clients;
        this.topics = topics;
    }

    /** The last value of each key that has one. */
    public Map<String, byte[]> lastValues(Collection<TopicPartition> partitions, End end) {
        return lastRecords(partitions, end, ConsumerRecord::value);
    }

    /** What is kept of each key's last record, unless that is a tombstone. */
    public <T> Map<String, T> lastRecords(
            Collection<TopicPartition> partitions, End end, Function<ConsumerRecord<String, byte[]>, T> keep) {
        Map<String, T> values = new HashMap<>();
        read(partitions, Map.of(), end, record -> {
            if (record.key() != null) {
                values.compute(record.key(), (key, earlier) -> record.value() == null ? null : keep.apply(record));
            }
        });
        return values;
    }

    /**
     * Gives the handler each record, in order within its partition.
     *
     * @param from where to begin; a partition without an entry is read from its start
     * @return where to begin the next time
     */
    public Map<TopicPartition, Long> read(
            Collection<TopicPartition> partitions,
            Map<TopicPartition, Long> from,
            End end,
            Consumer<ConsumerRecord<String, byte[]>> handler) {
        Map<TopicPartition, Long> ends = topics.offsets(partitions, OffsetSpec.latest(), end.isolation);
        new TopicScan<>(clients, clients::reader, from, ends).forEach(records -> records.forEach(handler));
        return ends;
    }

    /** A topic's records to {@link End#LOG_END}, a few at a time, with their keys as bytes. */
    public Sequence<ConsumerRecords<byte[], byte[]>> scan(TopicInfo topic) {
        return scan(Map.of(), topics.offsets(Topics.partitionsOf(topic), OffsetSpec.latest(), End.LOG_END.isolation));
    }

    /** The records from some offsets to others, and perhaps a few that follow. */
    public Sequence<ConsumerRecords<byte[], byte[]>> scan(
            Map<TopicPartition, Long> from, Map<TopicPartition, Long> ends) {
        return new TopicScan<>(clients, clients::byteReader, from, ends);
    }
}
