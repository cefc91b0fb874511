package io.deltafeed.publisher.rows;

import static io.deltafeed.publisher.rows.RowTransaction.BY_KEY;
import static java.util.Objects.requireNonNull;

import io.deltafeed.core.ErrorCode;
import io.deltafeed.publisher.kafka.TopicInfo;
import io.deltafeed.publisher.kafka.Topics;
import io.deltafeed.publisher.table.PositionGuard;
import io.deltafeed.publisher.table.PublishedTable;
import io.deltafeed.rows.EventBatch;
import io.deltafeed.rows.EventForm;
import io.deltafeed.rows.RowEvent;
import io.deltafeed.rows.RowPointer;
import io.deltafeed.rows.plan.ChangeType;
import java.util.stream.Stream;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;

/** Turns one table's events into records of the open transaction, and counts them. */
final class RecordSender {
    /** More than the framing of a record, and of a batch that holds it alone, takes in Kafka. */
    static final int FRAMING_BYTES = 128;

    private final PublishedTable table;
    private final RowTransaction transaction;
    private final @Nullable ProgressWriter progress;
    private final Rejects rejects;
    private final int overheadBytes;

    /** A flat event has only the newer row, and in a flat topic a key has its row or a tombstone. */
    private final boolean isFlat;

    private long version = -1;
    private @Nullable Headers headers;
    private long records;
    private long bytes;

    RecordSender(PublishedTable table, RowTransaction transaction, @Nullable ProgressWriter progress) {
        this.table = table;
        this.transaction = transaction;
        this.progress = progress;
        this.rejects = new Rejects(table.name(), transaction);
        this.overheadBytes = overheadBytes(table);
        this.isFlat = table.rows().form().envelope() == EventForm.Envelope.FLAT;
    }

    /** What a record takes at most beside its key and its value. */
    static int overheadBytes(PublishedTable table) {
        return FRAMING_BYTES
                + Stream.of(EventRecords.headersOf(table, Long.MAX_VALUE).toArray())
                        .mapToInt(header -> header.key().length() + header.value().length)
                        .sum();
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
        EventBatch events = batch.events();
        if (events == null) {
            RowBatch.Deletion deletion = batch.deletions().get(index);
            sendWhole(
                    deletion.key().bytes(),
                    deletion.value(),
                    true,
                    deletion.key().partition(),
                    topics.rows());
            return true;
        }
        RowEvent event = events.event(index);
        int partition = event.key() == null
                ? Topics.partitionOf(
                        table.name(), requireNonNull(batch.to().target()).partitions())
                : BY_KEY;
        if (topics.rejects().isPresent() && rejectsRow(events, index, event, topics)) {
            return false;
        }
        sendWhole(event.key(), event.value(), event.endsKey(), partition, topics.rows());
        return true;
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

    /** Returns false, with nothing sent, unless the event has a row that must be rejected. */
    private boolean rejectsRow(EventBatch events, int index, RowEvent event, Destinations topics) {
        ChangeType type = events.typeOf(index);
        RowPointer newRow = events.pointerTo(index, true);
        RowPointer oldRow = isFlat && event.key() != null ? null : events.pointerTo(index, false);
        Rejects.Cause cause =
                newRow == null && oldRow == null ? null : causeToReject(event, newRow, oldRow, topics.rows());
        if (cause == null) {
            return false;
        }
        // Or an update that mends a rejected row would be rejected too, for its old row.
        RowEvent instead = type == ChangeType.UPDATE && oldRow != null ? events.asCreation(index) : null;
        Rejects.Cause ofNewRow = instead == null ? cause : causeToReject(instead, newRow, null, topics.rows());
        TopicInfo rejectsTopic = topics.rejects().orElseThrow();
        if (type.hasAfter() && ofNewRow != null && newRow == null) {
            // The topic's limit has been lowered since the row was read. The next reader points at the row.
            return false;
        } else if (type.hasAfter() && ofNewRow != null) {
            rejects.send(rejectsTopic, version, requireNonNull(newRow), type, event.key(), ofNewRow);
        } else {
            rejects.send(rejectsTopic, version, requireNonNull(oldRow), ChangeType.DELETE, event.key(), cause);
        }
        if (instead != null && ofNewRow == null) {
            send(instead.key(), instead.value(), BY_KEY, topics.rows());
        } else if (event.key() != null) {
            sendTombstone(event.key(), BY_KEY, topics.rows());
        }
        return true;
    }

    private Rejects.@Nullable Cause causeToReject(
            RowEvent event, @Nullable RowPointer one, @Nullable RowPointer other, TopicInfo topic) {
        String loss = one != null && one.loss() != null ? one.loss() : other != null ? other.loss() : null;
        if (loss != null) {
            return new Rejects.Cause(ErrorCode.FORMAT_CANNOT_CARRY, loss);
        }
        int needed = bytesOf(event.key(), event.value());
        return topic.recordLimit().allows(event.value(), needed)
                ? null
                : new Rejects.Cause(
                        ErrorCode.RECORD_TOO_LARGE,
                        PositionGuard.tooLarge("Its event", needed, topic, "").getMessage());
    }

    private void sendWhole(
            byte @Nullable [] key, byte @Nullable [] value, boolean endsKey, int partition, TopicInfo topic) {
        if (value != null && !(isFlat && endsKey)) {
            int needed = bytesOf(key, value);
            if (!topic.recordLimit().allows(value, needed)) {
                throw PositionGuard.tooLarge(
                        "A row of version " + version,
                        needed,
                        topic,
                        "Leave its large columns out with rows.columns, set such rows aside with rows.rejectsTopic, or raise the limit. ");
            }
            send(key, value, partition, topic);
        }
        if (endsKey) {
            sendTombstone(requireNonNull(key), partition, topic);
        }
    }

    /** A key that is too large even without a value cannot be in the topic, and so needs no tombstone. */
    private void sendTombstone(byte[] key, int partition, TopicInfo topic) {
        if (topic.recordLimit().allows(key, key.length + overheadBytes)) {
            send(key, null, partition, topic);
        }
    }

    private void send(byte @Nullable [] key, byte @Nullable [] value, int partition, TopicInfo topic) {
        transaction.send(topic.name(), partition, key, value, headers);
        records++;
        bytes += bytesOf(key, value) - overheadBytes;
        if (progress != null) {
            progress.count(
                    partition == BY_KEY ? Topics.partitionOf(requireNonNull(key), topic.partitions()) : partition,
                    value == null);
        }
    }

    private int bytesOf(byte @Nullable [] key, byte @Nullable [] value) {
        return (key == null ? 0 : key.length) + (value == null ? 0 : value.length) + overheadBytes;
    }
}
