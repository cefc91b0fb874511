package io.deltafeed.connect;

import io.deltafeed.core.Json;
import io.deltafeed.rows.EventBatch;
import io.deltafeed.rows.RowEvent;
import io.deltafeed.rows.RowOptions;
import io.deltafeed.rows.encode.Stamp;
import io.deltafeed.rows.plan.ChangeType;
import io.deltafeed.rows.plan.RowShape;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/** Makes one table's records: events, tombstones and heartbeats. One thread at a time. */
final class TableRecords {
    /** It has {@code before} and {@code after}, always null, so that a transform which picks one from each record finds it. */
    private static final Schema HEARTBEAT =
            optionalTexts("io.deltafeed.Heartbeat", List.of("table", Offset.STOPPED, "before", "after"));

    /** An event that is not yet a record, since its offset is not known. */
    record Event(RowEvent packed, Unpacker unpacker) {}

    private final RowOptions options;
    private final Conversion conversion;
    private final Map<String, String> partition;
    private final String topic;
    private final String heartbeatTopic;
    private final Map<RowShape, EventStructs> structs = new HashMap<>();

    /** Those of the batches with the latest stamp. */
    private final Map<ChangeType, Unpacker> unpackers = new EnumMap<>(ChangeType.class);

    private @Nullable Stamp stamp;

    TableRecords(Settings settings, RowOptions options) {
        this.options = options;
        this.conversion = settings.conversion();
        this.partition = settings.topics().partitionOf(options.table().table());
        this.topic = settings.topics().of(options.table().table());
        this.heartbeatTopic = settings.topics().heartbeats();
    }

    Event read(EventBatch batch, int index) {
        return new Event(
                batch.event(index), options.isPacked() ? unpackerOf(batch, batch.typeOf(index)) : Unpacker.BYTES);
    }

    EventRecord record(Event event, Offset after) {
        return new EventRecord(partition, after, topic, event.packed(), event.unpacker(), false);
    }

    EventRecord tombstone(Event event, Offset after) {
        return new EventRecord(partition, after, topic, event.packed(), event.unpacker(), true);
    }

    /** Connect moves an offset only with a record. Its key has the fields of the table's keys, for the sake of transforms. */
    SourceRecord heartbeat(Map<String, ?> offset) {
        String table = options.table().toString();
        if (!options.isPacked()) {
            byte[] name = Json.MAPPER.writeValueAsBytes(Map.of("table", table));
            return new SourceRecord(
                    partition, offset, heartbeatTopic, Schema.BYTES_SCHEMA, name, Schema.BYTES_SCHEMA, name);
        }
        Struct key = new Struct(optionalTexts(
                "io.deltafeed.HeartbeatKey", options.keys().isEmpty() ? List.of("table") : options.keys()));
        key.schema().fields().forEach(field -> key.put(field, table));
        Struct value = new Struct(HEARTBEAT).put("table", table).put(Offset.STOPPED, offset.get(Offset.STOPPED));
        return new SourceRecord(partition, offset, heartbeatTopic, key.schema(), key, HEARTBEAT, value);
    }

    private Unpacker unpackerOf(EventBatch batch, ChangeType type) {
        if (!batch.stamp().equals(stamp)) {
            stamp = batch.stamp();
            unpackers.clear();
            // A version has two shapes at most, and those of earlier versions seldom come again.
            if (structs.size() > 2) {
                structs.clear();
            }
        }
        return unpackers.computeIfAbsent(
                type,
                first -> structs.computeIfAbsent(
                                batch.shapeOf(type), shape -> new EventStructs(shape.masked(), options, conversion))
                        .unpacker(type, batch.stamp()));
    }

    private static Schema optionalTexts(String name, List<String> fields) {
        SchemaBuilder struct = SchemaBuilder.struct().name(name);
        fields.forEach(field -> struct.field(field, Schema.OPTIONAL_STRING_SCHEMA));
        return struct.build();
    }
}
