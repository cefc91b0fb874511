package io.deltafeed.connect;

import io.deltafeed.rows.EventForm;
import io.deltafeed.rows.RowOptions;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/** Makes one table's records: events, tombstones and heartbeats. */
final class TableRecords {
    private static final String VERSION_HEADER = "deltafeed.version";
    private static final String TABLE_HEADER = "deltafeed.table";

    /** It has {@code before} and {@code after}, always null, so that a transform which picks one from each record finds it. */
    private static final Schema HEARTBEAT =
            optionalTexts("io.deltafeed.Heartbeat", List.of("table", Offset.STOPPED, "before", "after"));

    private final RowOptions options;
    private final Map<String, String> partition;
    private final String topic;
    private final String heartbeatTopic;

    TableRecords(Topics topics, RowOptions options) {
        this.options = options;
        this.partition = topics.partitionOf(options.table().table());
        this.topic = topics.of(options.table().table());
        this.heartbeatTopic = topics.heartbeats();
    }

    WeighedRecord event(Event event, Offset after) {
        return record(event, event.value(), after, event.heapBytes());
    }

    WeighedRecord tombstone(Event event, Offset after) {
        return record(event, null, after, 0);
    }

    /** Connect moves an offset only with a record. Its key has the fields of the table's keys, for the sake of transforms. */
    WeighedRecord heartbeat(Map<String, ?> offset) {
        String table = options.table().toString();
        Struct key = new Struct(optionalTexts(
                "io.deltafeed.HeartbeatKey", options.keys().isEmpty() ? List.of("table") : options.keys()));
        key.schema().fields().forEach(field -> key.put(field, table));
        Struct value = new Struct(HEARTBEAT).put("table", table).put(Offset.STOPPED, offset.get(Offset.STOPPED));
        return new WeighedRecord(partition, offset, heartbeatTopic, null, key, value, 0);
    }

    private WeighedRecord record(Event event, @Nullable Struct value, Offset after, long heapBytes) {
        // Events without keys keep their order only within one partition.
        Integer kafkaPartition = event.key() == null ? 0 : null;
        WeighedRecord record =
                new WeighedRecord(partition, after.asMap(), topic, kafkaPartition, event.key(), value, heapBytes);
        if (options.form().envelope() == EventForm.Envelope.FLAT) {
            record.headers().addString(TABLE_HEADER, options.table().toString());
        }
        record.headers().addString(VERSION_HEADER, Long.toString(event.version()));
        return record;
    }

    private static Schema optionalTexts(String name, List<String> fields) {
        SchemaBuilder struct = SchemaBuilder.struct().name(name);
        fields.forEach(field -> struct.field(field, Schema.OPTIONAL_STRING_SCHEMA));
        return struct.build();
    }
}
