package io.deltafeed.publisher.verify;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.deltafeed.config.RowsConfig;
import io.deltafeed.core.Json;
import io.deltafeed.publisher.kafka.NumberHeader;
import io.deltafeed.publisher.kafka.TopicInfo;
import io.deltafeed.publisher.kafka.Topics;
import io.deltafeed.publisher.rows.EventRecords;
import io.deltafeed.publisher.table.PublishedTable;
import io.deltafeed.publisher.verify.Entry.Kind;
import io.deltafeed.publisher.verify.Entry.Packed;
import io.deltafeed.publisher.verify.EventDecoder.Event;
import io.deltafeed.rows.DuplicateKeys;
import io.deltafeed.rows.EventForm;
import io.deltafeed.rows.RowEvent;
import io.deltafeed.rows.RowOptions;
import io.deltafeed.rows.plan.VersionPlanner;
import io.deltafeed.schema.ColumnType.Struct;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Map;
import java.util.function.LongPredicate;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;

/** Makes the entries of one table, from its topics' records and from its snapshots' events. Thread-safe. */
final class Entries {
    /** More than Kafka's framing, the headers and a longer envelope add to an event. */
    private static final int OVERHEAD_BYTES = 256;

    private final String table;
    private final RowsConfig rows;
    private final TopicInfo topic;
    private final boolean keepsText;
    private final EventDecoder decoder;
    private final RowOptions snapshotOptions;
    private final Struct rowType;
    private final RowDigests.Digest digest;

    /** @param version the one whose types all rows are given before they are compared */
    Entries(PublishedTable table, TopicInfo topic, long version, boolean keepsText) {
        this.table = table.name();
        this.rows = table.rows();
        this.topic = topic;
        this.keepsText = keepsText;
        // A snapshot must not stop at a repeated key or at NaN, since those are to be counted.
        RowOptions options =
                table.rowOptions().withDuplicateKeys(DuplicateKeys.ALLOW).withRejectsAbove(Integer.MAX_VALUE);
        if (rows.format() == EventForm.Format.AVRO) {
            AvroDecoder avro = new AvroDecoder(table.registry().orElseThrow(), topic.name());
            this.decoder = avro;
            this.snapshotOptions = options.withSchemaIds(avro);
        } else {
            this.decoder = new JsonDecoder(rows.format() == EventForm.Format.CONNECT_JSON);
            this.snapshotOptions = options;
        }
        this.rowType = rowTypeOf(table, version);
        this.digest = RowDigests.of(rowType, rows.form());
    }

    static Struct rowTypeOf(PublishedTable table, long version) {
        return new VersionPlanner(table.deltaLog(), table.rowOptions())
                .shapeAt(version)
                .masked()
                .row();
    }

    Struct rowType() {
        return rowType;
    }

    RowOptions snapshotOptions() {
        return snapshotOptions;
    }

    String describeKey(ByteBuffer sortKey) {
        return decoder.describeKey(Entry.keyIn(sortKey));
    }

    /** @param isLossy whether the event has null for a value that the format cannot carry */
    Packed ofRow(RowEvent row, boolean isLossy, Kind kind) {
        Event event = requireNonNull(decode(row.value()), "A snapshot's event cannot be read");
        long ofEvent = digest.of(event.row());
        Entry entry = new Entry(
                kind,
                0,
                event.version(),
                isLossy ? ~ofEvent : ofEvent,
                isLossy || isTooLarge(row.key(), row.value()),
                textOf(event));
        return row.key() == null ? entry.underDigest() : entry.under(row.key());
    }

    /**
     * Null for a record that does not concern this table.
     *
     * @param isLater says of a record's version whether the record may have come after the cursor
     */
    @Nullable
    Packed ofRecord(ConsumerRecord<byte[], byte[]> record, LongPredicate isLater) {
        byte[] key = record.key();
        Entry found = entryOf(record);
        boolean isAfterCursor = isLater.test(found.version());
        if (key != null && !rows.keys().isEmpty()) {
            Entry entry = isAfterCursor ? Entry.withoutRow(Kind.LATER, record.offset(), found.version()) : found;
            boolean isAtHome =
                    topic.partitions() == 1 || record.partition() == Topics.partitionOf(key, topic.partitions());
            return isAtHome ? entry.under(key) : entry.under(key, record.partition());
        } else if (isAfterCursor || record.value() == null || found.kind() == Kind.OF_ANOTHER_TABLE) {
            return null;
        } else if (rows.keys().isEmpty()) {
            return found.underDigest();
        }
        // No tombstone can remove a record without a key, so each counts by itself.
        return Entry.withoutRow(Kind.FOREIGN, record.offset(), -1)
                .under(("offset " + record.offset()).getBytes(UTF_8), record.partition());
    }

    /** Null unless the record of the rejects topic points to a row of this table, of that version at the latest. */
    @Nullable
    Packed ofReject(ConsumerRecord<byte[], byte[]> record, long lastVersion) {
        Map<String, @Nullable Object> pointer =
                record.value() != null && Arrays.equals(record.key(), table.getBytes(UTF_8))
                        ? new JsonDecoder(false).decode(record.value())
                        : null;
        if (pointer == null
                || !(pointer.get("version") instanceof Number version)
                || version.longValue() > lastVersion) {
            return null;
        }
        // A row that was rejected again, by another snapshot of the same version, is still one row.
        Object row = Arrays.asList(version, pointer.get("op"), pointer.get("file"), pointer.get("row"));
        Kind kind = "d".equals(pointer.get("op"))
                ? Kind.REJECTED_DELETE
                : "r".equals(pointer.get("op")) ? Kind.REJECTED_IN_SNAPSHOT : Kind.REJECTED_PUT;
        Entry entry = new Entry(
                kind,
                record.offset(),
                version.longValue(),
                RowDigests.ofBytes(Json.MAPPER.writeValueAsBytes(row)),
                true,
                null);
        Header key = record.headers().lastHeader(EventRecords.KEY_HEADER);
        if (rows.keys().isEmpty()) {
            return entry.underDigest();
        }
        // A key that is itself too large is not named. The empty key stands in for it, and sorts first.
        return entry.under(key == null || key.value() == null ? new byte[0] : key.value());
    }

    private Entry entryOf(ConsumerRecord<byte[], byte[]> record) {
        byte[] value = record.value();
        long version = NumberHeader.VERSION.in(record);
        if (value == null) {
            return Entry.withoutRow(Kind.DELETE, record.offset(), version);
        }
        Event event = decode(value);
        // Searching the record for its table takes a third as long as decoding it, so that comes second.
        String owner = event != null && table.equals(event.table()) ? table : ownerOf(record);
        if (event != null && table.equals(owner)) {
            return new Entry(
                    event.isDelete() ? Kind.DELETE : Kind.PUT,
                    record.offset(),
                    event.version(),
                    digest.of(event.row()),
                    isTooLarge(record.key(), value),
                    textOf(event));
        } else if (owner == null ? lacksTableIn(record.key()) : !owner.equals(table)) {
            return Entry.withoutRow(Kind.OF_ANOTHER_TABLE, record.offset(), -1);
        }
        // An event of this table that cannot be read has another format, and so equals no row.
        return new Entry(
                owner == null ? Kind.FOREIGN : Kind.PUT,
                record.offset(),
                -1,
                RowDigests.ofBytes(value),
                false,
                keepsText ? new String(value, UTF_8) : null);
    }

    private static @Nullable String ownerOf(ConsumerRecord<byte[], byte[]> record) {
        try {
            return EventRecords.tableOf(record);
        } catch (JacksonException onlyLooksLikeAnEvent) {
            return null;
        }
    }

    private boolean lacksTableIn(byte @Nullable [] key) {
        return rows.form().tableInKey()
                && !rows.keys().isEmpty()
                && (key == null || !decoder.describeKey(key).contains(new String(Json.quote(table), UTF_8)));
    }

    private @Nullable Event decode(byte[] value) {
        return Event.of(decoder.decode(value), rows.form().envelope());
    }

    private boolean isTooLarge(byte @Nullable [] key, byte[] value) {
        return rows.rejectsTopic().isPresent()
                && !topic.recordLimit()
                        .allows(value, (key == null ? 0 : key.length) + value.length + table.length() + OVERHEAD_BYTES);
    }

    private @Nullable String textOf(Event event) {
        return keepsText ? Json.MAPPER.writeValueAsString(event.row()) : null;
    }
}
