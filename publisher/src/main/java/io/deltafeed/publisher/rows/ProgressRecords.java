package io.deltafeed.publisher.rows;

import io.deltafeed.core.Json;
import io.deltafeed.core.TableName;
import io.deltafeed.publisher.kafka.TopicInfo;
import io.deltafeed.publisher.table.PositionGuard;
import io.deltafeed.rows.plan.RowShape;
import io.deltafeed.schema.Field;
import io.deltafeed.schema.SchemaChange;
import io.deltafeed.schema.Schemas;
import tools.jackson.databind.node.ObjectNode;

/** The records of a progress topic, as {@code docs/whole-versions.md} describes them. */
final class ProgressRecords {
    private ProgressRecords() {}

    /** With the field names of Debezium's transaction records. */
    static ObjectNode end(Tally tally, long version, long commitMillis, boolean isSnapshot) {
        long events =
                tally.events().values().stream().mapToLong(Long::longValue).sum();
        // A move or a snapshot can bring a version again, and consumers may take the id for unique.
        String id = version > tally.lastVersion() ? String.valueOf(version) : version + "-" + tally.ends();
        ObjectNode end = record("END", tally.table(), version, commitMillis)
                .put("id", id)
                .put("snapshot", isSnapshot)
                .put("event_count", events);
        end.putArray("data_collections")
                .addObject()
                .put("data_collection", tally.table().toString())
                .put("event_count", events);
        return end.putPOJO("partitions", tally.events()).putPOJO("tombstones", tally.tombstones());
    }

    static ObjectNode schema(TableName table, long version, long commitMillis, RowShape shape, SchemaChange change) {
        return record("SCHEMA", table, version, commitMillis)
                .set("schema", Schemas.toJson(shape.row()))
                .putPOJO("keys", shape.key().fields().stream().map(Field::name).toList())
                .setAll(Json.MAPPER.<ObjectNode>valueToTree(change));
    }

    static ObjectNode heartbeat(TableName table, long version, long askedMillis) {
        return record("HEARTBEAT", table, version, System.currentTimeMillis()).put("storage_asked_ms", askedMillis);
    }

    static ObjectNode gone(TableName table, long version) {
        return record("GONE", table, version, System.currentTimeMillis());
    }

    /** Fails with {@code RECORD_TOO_LARGE}, and sends nothing, if Kafka would refuse it. */
    static void send(ObjectNode record, TopicInfo topic, RowTransaction transaction) {
        String table = record.required("table").asString();
        byte[] json = Json.MAPPER.writeValueAsBytes(record);
        int bytes = json.length + RecordSizes.overheadAbout(table);
        if (!topic.recordLimit().allows(json, bytes)) {
            throw PositionGuard.tooLarge("A record for " + topic.name(), bytes, topic, "");
        }
        transaction.sendAbout(table, topic, json, null);
    }

    private static ObjectNode record(String status, TableName table, long version, long millis) {
        return Json.MAPPER
                .createObjectNode()
                .put("status", status)
                .put("table", table.toString())
                .put("version", version)
                .put("ts_ms", millis);
    }
}
