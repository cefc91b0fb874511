package io.deltafeed.publisher.rows;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.deltafeed.core.Json;
import io.deltafeed.publisher.kafka.NumberHeader;
import io.deltafeed.publisher.table.PublishedTable;
import io.deltafeed.rows.EventForm;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.jspecify.annotations.Nullable;

/** How a table's row events are known among the records of a topic. */
public final class EventRecords {
    /** On a reject. It has the bytes of the row's key as the rows topic would, which the pointer's JSON does not. */
    public static final String KEY_HEADER = "deltafeed.key";

    public static final String TABLE_HEADER = "deltafeed.table";

    private static final String SOURCE = "\"source\":{\"connector\":\"deltafeed\",\"table\":\"";

    private EventRecords() {}

    /** Events in Debezium's JSON have no header for their table, since they name it in plain text. */
    static Headers headersOf(PublishedTable table, long version) {
        EventForm form = table.rows().form();
        Headers headers = new RecordHeaders();
        if (form.format() == EventForm.Format.AVRO || form.envelope() == EventForm.Envelope.FLAT) {
            headers.add(TABLE_HEADER, table.name().getBytes(UTF_8));
        }
        return headers.add(NumberHeader.VERSION.of(version));
    }

    /** Null for a tombstone, and for a record that deltafeed did not write. */
    public static @Nullable String tableOf(ConsumerRecord<?, byte[]> record) {
        Header header = record.headers().lastHeader(TABLE_HEADER);
        if (record.value() == null) {
            return null;
        } else if (header != null && header.value() != null) {
            return new String(header.value(), UTF_8);
        }
        // The envelope's source comes last, after any column of that name.
        String value = new String(record.value(), UTF_8);
        int start = value.lastIndexOf(SOURCE);
        int end = value.lastIndexOf("\",\"version\":");
        return start < 0 || end < start + SOURCE.length()
                ? null
                : Json.MAPPER.readValue(value.substring(start + SOURCE.length() - 1, end + 1), String.class);
    }
}
