package io.deltafeed.sample;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.deltafeed.core.Json;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;

/** The sample table's Delta log. Kernel cannot write it: it refuses to rewrite files while the change feed is on. */
final class SampleLog {
    /** In each commitInfo, where it also marks the commit as this writer's. */
    private static final String TABLE_ID = "deltafeedSampleId";

    private static final String LAST_CHECKPOINT = "_delta_log/_last_checkpoint";
    private static final MessageType CHECKPOINT = MessageTypeParser.parseMessageType(
            """
            message checkpoint {
              optional group protocol { optional int32 minReaderVersion; optional int32 minWriterVersion; }
              optional group metaData {
                optional binary id (STRING);
                optional group format { optional binary provider (STRING); optional group options $map }
                optional binary schemaString (STRING);
                optional group partitionColumns (LIST) { repeated group list { optional binary element (STRING); } }
                optional group configuration $map
              }
              optional group add {
                optional binary path (STRING);
                optional group partitionValues $map
                optional int64 size;
                optional int64 modificationTime;
                optional boolean dataChange;
                optional binary stats (STRING);
              }
            }""".replace(
                            "$map",
                            "(MAP) { repeated group key_value { required binary key (STRING); optional binary value (STRING); } }"));

    private final SampleFolder folder;

    SampleLog(SampleFolder folder) {
        this.folder = folder;
    }

    /** -1 if there is no commit. */
    long latestVersion() throws IOException {
        long version = firstLine(LAST_CHECKPOINT)
                .map(hint -> hint.path("version").asLong(0))
                .orElse(0L);
        while (folder.read(path(version, "json")).isPresent()) {
            version++;
        }
        return version - 1;
    }

    /** Empty if that commit is not this writer's. */
    Optional<String> tableId(long version) throws IOException {
        return firstLine(path(version, "json"))
                .flatMap(action -> action.path("commitInfo").path(TABLE_ID).stringValueOpt());
    }

    /** False if the version exists already. */
    boolean commit(long version, List<JsonNode> actions) throws IOException {
        String lines = actions.stream().map(Json.MAPPER::writeValueAsString).collect(joining("\n", "", "\n"));
        return folder.create(path(version, "json"), lines.getBytes(UTF_8));
    }

    void checkpoint(long version, List<JsonNode> state) throws IOException {
        folder.replace(path(version, "checkpoint.parquet"), ParquetBytes.of(CHECKPOINT, state));
        folder.replace(
                LAST_CHECKPOINT, Json.MAPPER.writeValueAsBytes(Map.of("version", version, "size", state.size())));
    }

    static JsonNode commitInfo(String tableId, Shop.Operation operation, long now) {
        return action(
                "commitInfo",
                Map.of("timestamp", now, "operation", operation, "operationParameters", Map.of(), TABLE_ID, tableId));
    }

    static List<JsonNode> protocolAndMetadata(String tableId) {
        return List.of(
                action("protocol", Map.of("minReaderVersion", 1, "minWriterVersion", 4)),
                action(
                        "metaData",
                        Map.of(
                                "id", tableId,
                                "format", Map.of("provider", "parquet", "options", Map.of()),
                                "schemaString", OrderFiles.DELTA_SCHEMA,
                                "partitionColumns", List.of(),
                                "configuration", Map.of("delta.enableChangeDataFeed", "true"))));
    }

    static JsonNode add(Shop.DataFile file, long size, long now, boolean dataChange) {
        String stats = "{\"numRecords\":" + file.orders().size() + "}";
        return fileAction("add", file.path(), size, dataChange, Map.of("modificationTime", now, "stats", stats));
    }

    static JsonNode remove(Shop.DataFile file, long size, long now, boolean dataChange) {
        return fileAction(
                "remove",
                file.path(),
                size,
                dataChange,
                Map.of("deletionTimestamp", now, "extendedFileMetadata", true));
    }

    static JsonNode cdc(String path, long size) {
        return fileAction("cdc", path, size, false, Map.of());
    }

    private static JsonNode fileAction(String name, String path, long size, boolean dataChange, Map<String, ?> more) {
        Map<String, Object> fields = new HashMap<>(more);
        fields.putAll(Map.of("path", path, "partitionValues", Map.of(), "size", size, "dataChange", dataChange));
        return action(name, fields);
    }

    private static JsonNode action(String name, Map<String, ?> fields) {
        return Json.MAPPER.valueToTree(Map.of(name, new TreeMap<>(fields)));
    }

    private Optional<JsonNode> firstLine(String path) throws IOException {
        try {
            return folder.read(path)
                    .flatMap(bytes -> new String(bytes, UTF_8).lines().findFirst())
                    .map(Json.MAPPER::readTree);
        } catch (JacksonException notThisWriters) {
            return Optional.empty();
        }
    }

    private static String path(long version, String kind) {
        return String.format(Locale.ROOT, "_delta_log/%020d.%s", version, kind);
    }
}
