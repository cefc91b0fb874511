package io.deltafeed.publisher.rows;

import static io.deltafeed.publisher.rows.RowTransaction.BY_KEY;
import static java.util.Objects.requireNonNull;

import io.deltafeed.publisher.kafka.TopicInfo;
import io.deltafeed.publisher.kafka.Topics;
import io.deltafeed.publisher.table.PublishedTable;
import io.deltafeed.rows.EventBatch;
import io.deltafeed.rows.EventForm;
import io.deltafeed.rows.RowEvent;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;

/** Turns one table's events into records of the open transaction, and counts them. */
final class RecordSender {
    private final PublishedTable table;
    private final RowTransaction transaction;
    private final @Nullable ProgressWriter progress;
    private final RecordSizes sizes;
    private final Rejects rejects;

    /** In a flat topic a key has its row or a tombstone, and nothing else. */
    private final boolean sendsDeletes;

    private long version = -1;
    private @Nullable Headers headers;
    private long records;
    private long bytes;

    RecordSender(PublishedTable table, RowTransaction transaction, @Nullable ProgressWriter progress) {
        this.table = table;
        this.transaction = transaction;
        this.progress = progress;
        this.sizes = new RecordSizes(table);
        this.rejects = new Rejects(table, transaction, sizes);
        this.sendsDeletes = table.rows().form().envelope() == EventForm.Envelope.DEBEZIUM;
    }

    /**
     * Sends one event or deletion. Returns false if a row of it has been rejected. Without a rejects topic it fails with
     * {@code RECORD_TOO_LARGE} instead, and sends nothing.
     */
    boolean send(RowBatch batch, int index, Destinations topics) {
        if (batch.version() != version) {
            version = batch.version();
            headers = EventRecords.headersOf(table, version);
        }
        TopicInfo topic = topics.rows();
        EventBatch events = batch.events();
        if (events == null) {
            RowBatch.Deletion deletion = batch.deletions().get(index);
            send(deletion.key().bytes(), deletion.value(), true, deletion.key().partition(), topic);
            return true;
        }
        RowEvent event = events.event(index);
        byte[] key = event.key();
        Rejects.Reject reject = topics.rejects().isEmpty() ? null : rejects.in(events, index, event, topic);
        if (reject == null) {
            int partition = key == null
                    ? Topics.partitionOf(
                            table.name(), requireNonNull(batch.to().target()).partitions())
                    : BY_KEY;
            send(key, event.value(), event.endsKey(), partition, topic);
            return true;
        }
        rejects.send(reject, version, key, topics.rejects().orElseThrow());
        if (reject.instead() != null) {
            sendRecord(key, reject.instead().value(), BY_KEY, topic);
        } else if (key != null && sizes.fit(key, null, topic)) {
            sendRecord(key, null, BY_KEY, topic);
        }
        return false;
    }

    /** How many records have been sent since the last call. */
    long takeCount() {
        long count = records;
        records = 0;
        return count;
    }

    /** How many bytes of keys and values have been sent since the last call. */
    long takeBytes() {
        long count = bytes;
        bytes = 0;
        return count;
    }

    private void send(byte @Nullable [] key, byte @Nullable [] event, boolean endsKey, int partition, TopicInfo topic) {
        byte[] value = sendsDeletes || !endsKey ? event : null;
        if (!sizes.fit(key, value, topic)) {
            throw sizes.tooLarge(
                    "A row of version " + version,
                    key,
                    value,
                    topic,
                    "Leave its large columns out with rows.columns, set such rows aside with rows.rejectsTopic, or raise the limit. ");
        }
        if (value != null) {
            sendRecord(key, value, partition, topic);
        }
        if (endsKey) {
            sendRecord(key, null, partition, topic);
        }
    }

    private void sendRecord(byte @Nullable [] key, byte @Nullable [] value, int partition, TopicInfo topic) {
        transaction.send(topic.name(), partition, key, value, headers);
        records++;
        bytes += RecordSizes.bytesOf(key, value);
        if (progress != null) {
            progress.count(
                    partition == BY_KEY ? Topics.partitionOf(requireNonNull(key), topic.partitions()) : partition,
                    value == null);
        }
    }
}
