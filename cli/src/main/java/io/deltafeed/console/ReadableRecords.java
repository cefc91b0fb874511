package io.deltafeed.console;

import static java.util.stream.Collectors.joining;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.Json;
import io.deltafeed.schema.Field;
import io.deltafeed.schema.Schemas;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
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
    private static final Map<String, String> OPERATIONS =
            Map.of("c", "insert", "u", "update", "d", "delete", "r", "snapshot");
    private static final int ID_CHARACTERS = 8;

    private ReadableRecords() {}

    public static String describe(ConsumerRecord<String, String> record) {
        return Printable.line(unescaped(record));
    }

    private static String unescaped(ConsumerRecord<String, String> record) {
        if (record.value() == null) {
            return "tombstone " + record.key();
        }
        JsonNode value = parse(record.value());
        Header version = record.headers().lastHeader("deltafeed.version");
        if (OPERATIONS.containsKey(value.path("op").asString("")) && value.has("source")) {
            return rowEvent(parse(String.valueOf(record.key())), value);
        } else if (value.has("_change_type")
                && value.has("_commit_version")
                && record.headers().lastHeader("deltafeed.table") != null) {
            return columns(
                    Utils.utf8(record.headers().lastHeader("deltafeed.table").value()),
                    value.path("_commit_version").toString(),
                    flatEvent(value));
        } else if (version != null && value.isObject() && value.size() == 1) {
            return columns(
                    record.key(),
                    Utils.utf8(version.value()),
                    line(value.properties().iterator().next()));
        }
        return record.key() + " " + record.value();
    }

    private static String line(Map.Entry<String, JsonNode> line) {
        JsonNode body = line.getValue();
        return switch (line.getKey()) {
            case "protocol" ->
                kind("line protocol") + "reader version "
                        + inner(body, "deltaProtocol").path("minReaderVersion");
            case "metaData" -> kind("line metaData") + columnNames(inner(body, "deltaMetadata"));
            case "file" ->
                body.path("deltaSingleAction")
                        .propertyStream()
                        .map(action -> file(action.getKey(), body, action.getValue()))
                        .collect(joining());
            default -> file(line.getKey(), body, body);
        };
    }

    private static String columnNames(JsonNode metadata) {
        try {
            return Schemas.parse(metadata.path("schemaString").asString("")).fields().stream()
                    .map(Field::name)
                    .collect(joining(", ", "columns ", ""));
        } catch (DeltafeedException unreadable) {
            return "columns ";
        }
    }

    private static String file(String action, JsonNode line, JsonNode file) {
        String id = line.path("id").asString("");
        JsonNode rows = parse(file.path("stats").asString("")).path("numRecords");
        return kind("line " + action) + "file " + id.substring(0, Math.min(id.length(), ID_CHARACTERS))
                + ", " + file.path("size") + " bytes"
                + (rows.isNumber() ? ", " + rows + (rows.asLong() == 1 ? " row" : " rows") : "")
                + file.path("partitionValues")
                        .propertyStream()
                        .map(value -> ", " + pair(value))
                        .collect(joining());
    }

    private static String rowEvent(JsonNode key, JsonNode event) {
        JsonNode before = event.path("before");
        JsonNode after = event.path("after");
        Stream<String> values = before.isObject() && after.isObject()
                ? Stream.concat(
                        key.propertyStream().map(ReadableRecords::pair),
                        after.propertyStream()
                                .filter(column -> !column.getValue().equals(before.path(column.getKey())))
                                .map(column -> column.getKey() + ": " + text(before.path(column.getKey())) + " -> "
                                        + text(column.getValue())))
                : (after.isObject() ? after : before).propertyStream().map(ReadableRecords::pair);
        JsonNode source = event.path("source");
        return columns(
                source.path("table").asString(""),
                source.path("version").toString(),
                kind("row  " + OPERATIONS.get(event.path("op").asString())) + values.collect(joining(" ")));
    }

    private static String flatEvent(JsonNode event) {
        return kind("row  " + event.path("_change_type").asString(""))
                + event.propertyStream()
                        .filter(column -> !column.getKey().matches("_change_type|_commit_(version|timestamp)"))
                        .map(ReadableRecords::pair)
                        .collect(joining(" "));
    }

    private static String columns(String table, String version, String change) {
        return String.format(Locale.ROOT, "%s  v%-4s %s", table, version, change);
    }

    private static String kind(String kind) {
        return String.format(Locale.ROOT, "%-14s ", kind);
    }

    private static String pair(Map.Entry<String, JsonNode> column) {
        return column.getKey() + "=" + text(column.getValue());
    }

    /** In quotes only where a string would otherwise run into its neighbours, or pass for null. */
    private static String text(JsonNode value) {
        return value.stringValueOpt()
                .filter(text -> text.matches("(?!null$)[^\\s\"]+"))
                .orElseGet(value::toString);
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
