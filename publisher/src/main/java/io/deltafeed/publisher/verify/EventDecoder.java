package io.deltafeed.publisher.verify;

import io.deltafeed.rows.EventForm;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Reads events as a consumer would, each under the schema that it was written with. Values become maps, lists, numbers,
 * dates and strings. Thread-safe.
 */
interface EventDecoder {
    /** An event's fields, or null if the bytes are no event of this format. */
    @Nullable
    Map<String, @Nullable Object> decode(byte[] value);

    /** A key as people read it. */
    String describeKey(byte[] key);

    /**
     * What an event does.
     *
     * @param version -1 if it does not say
     * @param table null in a flat event
     */
    record Event(
            Map<?, ?> row,
            boolean isDelete,
            long version,
            @Nullable Object table) {
        /** Null if the fields are not those of that envelope. It takes them over. */
        static @Nullable Event of(@Nullable Map<String, @Nullable Object> fields, EventForm.Envelope envelope) {
            if (fields == null) {
                return null;
            } else if (envelope == EventForm.Envelope.FLAT) {
                Object type = fields.remove("_change_type");
                Object version = fields.remove("_commit_version");
                fields.remove("_commit_timestamp");
                return new Event(
                        fields, "delete".equals(type) || "update_preimage".equals(type), number(version), null);
            }
            boolean isDelete = "d".equals(fields.get("op"));
            return fields.get(isDelete ? "before" : "after") instanceof Map<?, ?> row
                            && fields.get("source") instanceof Map<?, ?> source
                    ? new Event(row, isDelete, number(source.get("version")), source.get("table"))
                    : null;
        }

        private static long number(@Nullable Object value) {
            return value instanceof Number number ? number.longValue() : -1;
        }
    }
}
