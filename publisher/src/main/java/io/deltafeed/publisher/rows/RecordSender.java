package io.deltafeed.publisher.rows;

import io.deltafeed.publisher.kafka.TopicInfo;
import io.deltafeed.publisher.kafka.Topics;
import io.deltafeed.publisher.table.PositionGuard;
import io.deltafeed.publisher.table.PublishedTable;
import io.deltafeed.publisher.table.RowTarget;
import io.deltafeed.rows.EventForm;
import io.deltafeed.rows.RowEvent;
import java.util.List;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/** Turns one table's events into records of the open transaction, and counts them. */
final class RecordSender {
    /** More than the framing of a record, and of a batch that holds it alone, takes in Kafka. */
    private static final int RECORD_OVERHEAD_BYTES = 128;

    private final RowTransaction transaction;
    private final String table;
    private final List<Header> headers;
    private final int overheadBytes;

    /** In a flat topic a key has its row or a tombstone, and nothing else. */
    private final boolean sendsDeletes;

    private long records;

    RecordSender(PublishedTable table, RowTransaction transaction) {
        this.transaction = transaction;
        this.table = table.name();
        this.headers = EventRecords.headersOf(table);
        this.overheadBytes = RECORD_OVERHEAD_BYTES
                + headers.stream()
                        .mapToInt(header -> header.key().length() + header.value().length)
                        .sum();
        this.sendsDeletes = table.rows().form().envelope() == EventForm.Envelope.DEBEZIUM;
    }

    /** Fails with {@code RECORD_TOO_LARGE}, and sends nothing, if Kafka would refuse it. */
    void send(RowEvent event, long version, TopicInfo topic, RowTarget target) {
        int partition = event.key() == null ? Topics.partitionOf(table, target.partitions()) : Outgoing.BY_KEY;
        send(event.key(), event.value(), event.endsKey(), partition, version, topic);
    }

    /** Sends the delete of a key that the topic has and a snapshot lacks. */
    void send(RowBatch.Deletion deletion, long version, TopicInfo topic) {
        send(deletion.key().bytes(), deletion.value(), true, deletion.key().partition(), version, topic);
    }

    /** How many have been sent since the last call. */
    long takeCount() {
        long count = records;
        records = 0;
        return count;
    }

    private void send(
            byte @Nullable [] key,
            byte @Nullable [] value,
            boolean endsKey,
            int partition,
            long version,
            TopicInfo topic) {
        if (value != null && (sendsDeletes || !endsKey)) {
            int bytes = (key == null ? 0 : key.length) + value.length + overheadBytes;
            if (bytes > topic.maxRecordBytes()) {
                throw PositionGuard.tooLarge(
                        "A row of version " + version,
                        bytes,
                        topic,
                        "Leave its large columns out with rows.columns, or raise the limit. ");
            }
            transaction.send(key, new Outgoing(topic.name(), partition, value), headers);
            records++;
        }
        if (endsKey) {
            transaction.send(key, new Outgoing(topic.name(), partition, null), headers);
            records++;
        }
    }
}
