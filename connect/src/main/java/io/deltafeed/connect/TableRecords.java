package io.deltafeed.connect;

import io.deltafeed.rows.EventBatch;
import io.deltafeed.rows.RowEvent;
import io.deltafeed.rows.RowOptions;
import io.deltafeed.rows.encode.Stamp;
import io.deltafeed.rows.plan.ChangeType;
import io.deltafeed.rows.plan.RowShape;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/** Makes one table's records: events, tombstones and heartbeats. One thread at a time. */
final class TableRecords {
    /** An event that is not yet a record, since its offset is not known. */
    record Event(RowEvent packed, Unpacker unpacker) {}

    private final RowOptions options;
    private final Conversion conversion;
    private final Map<String, String> partition;
    private final String topic;
    private final Heartbeats heartbeats;
    private final Map<RowShape, EventStructs> structs = new HashMap<>();

    /** Those of the batches with the latest stamp. */
    private final Map<ChangeType, Unpacker> unpackers = new EnumMap<>(ChangeType.class);

    private @Nullable Stamp stamp;

    TableRecords(Settings settings, RowOptions options) {
        this.options = options;
        this.conversion = settings.conversion();
        this.partition = settings.topics().partitionOf(options.table().table());
        this.topic = settings.topics().of(options.table().table());
        this.heartbeats = new Heartbeats(settings, options.table().toString(), options.keys());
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

    SourceRecord heartbeat(Map<String, ?> offset) {
        return heartbeats.of(partition, offset);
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
}
