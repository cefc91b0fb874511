package io.deltafeed.publisher.rows;

import static java.util.Objects.requireNonNull;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Json;
import io.deltafeed.publisher.kafka.TopicInfo;
import io.deltafeed.publisher.table.PublishedTable;
import io.deltafeed.rows.EventBatch;
import io.deltafeed.rows.EventForm;
import io.deltafeed.rows.RowEvent;
import io.deltafeed.rows.RowPointer;
import io.deltafeed.rows.plan.ChangeType;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.databind.util.RawValue;

/** Finds the rows of one table that the topic or the format cannot take, and writes the pointers to them. */
final class Rejects {
    /**
     * @param type of the change that brings the row, or {@code DELETE} for an old row
     * @param instead the creation of an update's new row, if only its old row is rejected
     */
    record Reject(
            RowPointer row,
            ChangeType type,
            DeltafeedException cause,
            @Nullable RowEvent instead) {}

    private final String table;
    private final RowTransaction transaction;
    private final RecordSizes sizes;
    private final boolean isFlat;

    Rejects(PublishedTable table, RowTransaction transaction, RecordSizes sizes) {
        this.table = table.name();
        this.transaction = transaction;
        this.sizes = sizes;
        this.isFlat = table.rows().form().envelope() == EventForm.Envelope.FLAT;
    }

    /**
     * Null if the event can be sent. It is null too for a row without a pointer, which is too large only because the topic's
     * limit has been lowered since it was read. That stops this reader, and the next one points at the row.
     */
    @Nullable
    Reject in(EventBatch events, int index, RowEvent event, TopicInfo topic) {
        ChangeType type = events.typeOf(index);
        RowPointer newRow = events.pointerTo(index, true);
        RowPointer oldRow = events.pointerTo(index, false);
        if (newRow == null && oldRow == null) {
            return null;
        }
        // In a flat topic a key has its new row or a tombstone, and never its old row.
        boolean showsOldRow = !isFlat || event.key() == null;
        byte[] value = type.hasAfter() || showsOldRow ? event.value() : null;
        DeltafeedException cause = causeAgainst(event.key(), value, newRow, showsOldRow ? oldRow : null, topic);
        if (cause == null) {
            return null;
        } else if (type == ChangeType.UPDATE && oldRow != null) {
            // Or the update that mends a rejected row would be rejected too, for its old row.
            RowEvent creation = events.asCreation(index);
            DeltafeedException ofNewRow = causeAgainst(creation.key(), creation.value(), newRow, null, topic);
            if (ofNewRow == null) {
                return new Reject(oldRow, ChangeType.DELETE, cause, creation);
            }
            cause = ofNewRow;
        }
        RowPointer row = type.hasAfter() ? newRow : oldRow;
        return row == null ? null : new Reject(row, type, cause, null);
    }

    /** @param key as the rows topic would have it */
    void send(Reject reject, long version, byte @Nullable [] key, TopicInfo topic) {
        ObjectNode pointer = Json.MAPPER
                .createObjectNode()
                .put("table", table)
                .put("version", version)
                .put("file", reject.row().file())
                .put("row", reject.row().row())
                .putNull("key")
                .put("op", reject.type().operation())
                .put("code", reject.cause().code().name())
                .put("message", reject.cause().getMessage());
        byte[] withoutKey = Json.MAPPER.writeValueAsBytes(pointer);
        if (key != null) {
            byte[] withKey = Json.MAPPER.writeValueAsBytes(pointer.putRawValue(
                    "key", new RawValue(requireNonNull(reject.row().key()))));
            // It may be the key itself that is too large.
            if (withKey.length + key.length + RecordSizes.overheadAbout(table)
                    <= topic.recordLimit().uncompressedBytes()) {
                transaction.sendAbout(table, topic, withKey, new RecordHeaders().add(EventRecords.KEY_HEADER, key));
                return;
            }
        }
        transaction.sendAbout(table, topic, withoutKey, null);
    }

    private @Nullable DeltafeedException causeAgainst(
            byte @Nullable [] key,
            byte @Nullable [] value,
            @Nullable RowPointer newRow,
            @Nullable RowPointer oldRow,
            TopicInfo topic) {
        String loss = newRow != null && newRow.loss() != null ? newRow.loss() : oldRow == null ? null : oldRow.loss();
        if (loss != null) {
            return ErrorCode.FORMAT_CANNOT_CARRY.error(loss);
        }
        return sizes.fit(key, value, topic) ? null : sizes.tooLarge("Its event", key, value, topic, "");
    }
}
