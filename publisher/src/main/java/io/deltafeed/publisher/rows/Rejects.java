package io.deltafeed.publisher.rows;

import static java.util.Objects.requireNonNull;

import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Json;
import io.deltafeed.publisher.kafka.TopicInfo;
import io.deltafeed.rows.RowPointer;
import io.deltafeed.rows.plan.ChangeType;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.databind.util.RawValue;

/** Writes the pointers to one table's rejected rows. */
final class Rejects {
    record Cause(ErrorCode code, String message) {}

    private final String table;
    private final RowTransaction transaction;

    Rejects(String table, RowTransaction transaction) {
        this.table = table;
        this.transaction = transaction;
    }

    /** @param type of the change that brings the row, or {@code DELETE} for an old row */
    void send(TopicInfo topic, long version, RowPointer row, ChangeType type, byte @Nullable [] key, Cause cause) {
        ObjectNode pointer = Json.MAPPER
                .createObjectNode()
                .put("table", table)
                .put("version", version)
                .put("file", row.file())
                .put("row", row.row())
                .putNull("key")
                .put("op", type.operation())
                .put("code", cause.code().name())
                .put("message", cause.message());
        byte[] withoutKey = Json.MAPPER.writeValueAsBytes(pointer);
        if (key != null) {
            byte[] withKey =
                    Json.MAPPER.writeValueAsBytes(pointer.putRawValue("key", new RawValue(requireNonNull(row.key()))));
            // It may be the key itself that is too large.
            if (withKey.length + key.length + 3L * table.length() + RecordSender.FRAMING_BYTES
                    <= topic.recordLimit().uncompressedBytes()) {
                transaction.sendAbout(table, topic, withKey, new RecordHeaders().add(EventRecords.KEY_HEADER, key));
                return;
            }
        }
        transaction.sendAbout(table, topic, withoutKey, null);
    }
}
