package io.deltafeed.connect;

import io.deltafeed.core.Json;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;

/**
 * Makes the records that only move an offset, since Connect moves none without a record. They pass through the connector's
 * transforms, and so have the fields that those commonly pick from an event.
 *
 * @param keys the columns that the events' keys have
 */
record Heartbeats(Settings settings, String table, List<String> keys) {
    private static final Schema VALUE = optionalTexts("io.deltafeed.Heartbeat", List.of("table", "before", "after"));

    SourceRecord of(Map<String, String> partition, Map<String, ?> offset) {
        String topic = settings.topics().heartbeats();
        if (settings.conversion().takesBytes()) {
            byte[] name = Json.MAPPER.writeValueAsBytes(Map.of("table", table));
            return new SourceRecord(partition, offset, topic, Schema.BYTES_SCHEMA, name, Schema.BYTES_SCHEMA, name);
        }
        Struct key = new Struct(optionalTexts("io.deltafeed.HeartbeatKey", keys.isEmpty() ? List.of("table") : keys));
        key.schema().fields().forEach(field -> key.put(field, table));
        return new SourceRecord(
                partition, offset, topic, key.schema(), key, VALUE, new Struct(VALUE).put("table", table));
    }

    private static Schema optionalTexts(String name, List<String> fields) {
        SchemaBuilder struct = SchemaBuilder.struct().name(name);
        fields.forEach(field -> struct.field(field, Schema.OPTIONAL_STRING_SCHEMA));
        return struct.build();
    }
}
