package io.deltafeed.console;

import static java.util.stream.Collectors.joining;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.Json;
import io.deltafeed.publisher.kafka.NumberHeader;
import io.deltafeed.publisher.rows.EventRecords;
import io.deltafeed.schema.Field;
import io.deltafeed.schema.Schemas;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.utils.Utils;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.MissingNode;

/**
 * A Kafka record on one line for a person: its table, its version and what changed. Files go by the start of their id,
 * since a signed URL is long and is a credential. Any other record is shown as it is.
 */
public final class ReadableRecords {
    private static final int ID_CHARACTERS = 8;

    /** What a Delta Sharing line is, and what it says. */
    private record Summary(String kind, String details) {}

    private ReadableRecords() {}

    public static String describe(ConsumerRecord<String, String> record) {
        if (record.value() == null) {
            return Printable.line("tombstone " + record.key());
        }
        JsonNode value = parse(record.value());
        Header table = record.headers().lastHeader(EventRecords.TABLE_HEADER);
        long version = NumberHeader.VERSION.in(record);
        if (ReadableEvents.isEvent(value)) {
            return ReadableEvents.event(parse(String.valueOf(record.key())), value, UnaryOperator.identity());
        } else if (ReadableEvents.isFlat(value) && table != null) {
            return ReadableEvents.flat(Utils.utf8(table.value()), value);
        } else if (version >= 0 && value.isObject() && value.size() == 1) {
            Summary line = summarize(value.properties().iterator().next());
            return ReadableEvents.line(
                    record.key(), Long.toString(version), "line " + line.kind(), Printable.line(line.details()));
        }
        return Printable.line(record.key() + " " + record.value());
    }

    private static Summary summarize(Map.Entry<String, JsonNode> line) {
        JsonNode body = line.getValue();
        return switch (line.getKey()) {
            case "protocol" ->
                new Summary(
                        "protocol",
                        "reader version " + inner(body, "deltaProtocol").path("minReaderVersion"));
            case "metaData" -> new Summary("metaData", columnNames(inner(body, "deltaMetadata")));
            case "file" ->
                body.path("deltaSingleAction")
                        .propertyStream()
                        .map(action -> file(action.getKey(), body, action.getValue()))
                        .findFirst()
                        .orElse(new Summary("file", ""));
            default -> file(line.getKey(), body, body);
        };
    }

    private static String columnNames(JsonNode metadata) {
        try {
            return Schemas.parse(metadata.path("schemaString").asString(""), "none", List.of()).fields().stream()
                    .map(Field::name)
                    .collect(joining(", ", "columns ", ""));
        } catch (DeltafeedException unreadable) {
            return "columns ";
        }
    }

    private static Summary file(String action, JsonNode line, JsonNode file) {
        String id = line.path("id").asString("");
        JsonNode rows = parse(file.path("stats").asString("")).path("numRecords");
        return new Summary(
                action,
                "file " + id.substring(0, Math.min(id.length(), ID_CHARACTERS))
                        + ", " + file.path("size") + " bytes"
                        + (rows.isNumber() ? ", " + rows + (rows.asLong() == 1 ? " row" : " rows") : "")
                        + file.path("partitionValues")
                                .propertyStream()
                                .map(value -> ", " + ReadableEvents.pair(value))
                                .collect(joining()));
    }

    /** The delta format wraps what the parquet format has directly, and so does Kafka Connect's. */
    private static JsonNode inner(JsonNode node, String wrapper) {
        return node.path(wrapper).isObject() ? node.path(wrapper) : node;
    }

    private static JsonNode parse(String json) {
        try {
            JsonNode value = Json.MAPPER.readTree(json);
            return value.has("schema") ? inner(value, "payload") : value;
        } catch (JacksonException notJson) {
            return MissingNode.getInstance();
        }
    }
}
