package io.deltafeed.lines;

import io.deltafeed.actions.AddFile;
import io.deltafeed.actions.FileAction;
import io.deltafeed.actions.Metadata;
import io.deltafeed.actions.RemoveFile;
import io.deltafeed.core.Json;
import io.deltafeed.lines.Line.FileLine;
import io.deltafeed.lines.Line.ProtocolLine;
import io.deltafeed.lines.Line.SnapshotLine;
import io.deltafeed.schema.Schemas;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Lines for clients that read plain Parquet files and know nothing of Delta's log. */
final class ParquetFormat implements FormatWriter {
    private static final List<String> KEYS_OF_TYPES = List.of("type", "elementType", "keyType", "valueType");

    private final boolean historyShared;
    private final PlainPartitions partitions = new PlainPartitions();

    ParquetFormat(boolean historyShared) {
        this.historyShared = historyShared;
    }

    @Override
    public void protocol(ProtocolLine line, Fields protocol) {
        protocol.number("minReaderVersion", 1);
    }

    @Override
    public void metadata(Metadata metadata, Fields metaData) {
        boolean offersFeed = historyShared && metadata.recordsChanges();
        metaData.text("id", metadata.id())
                .text("name", metadata.name())
                .text("description", metadata.description())
                .open("format")
                .text("provider", metadata.formatProvider())
                .close()
                .text("schemaString", plainSchema(metadata))
                .texts("partitionColumns", metadata.partitionColumns())
                .textMap("configuration", offersFeed ? Map.of("enableChangeDataFeed", "true") : Map.of());
    }

    @Override
    public void file(SignedLine signed, Fields line) {
        FileAction file = signed.line().file();
        Metadata metadata = signed.line().metadata();
        line.open(wrapper(signed.line()))
                .text("url", signed.data().url())
                .text("id", signed.data().id())
                .textMap(
                        "partitionValues",
                        metadata == null ? file.partitionValues() : partitions.of(file.partitionValues(), metadata))
                .number("size", file.size())
                .stats(file instanceof AddFile add ? add.stats() : null)
                .number("version", signed.line().version())
                .number("timestamp", signed.line().timestampMillis())
                .number("expirationTimestamp", signed.expiresAtMillis())
                .close();
    }

    private static String wrapper(FileLine line) {
        if (line instanceof SnapshotLine) {
            return "file";
        }
        return line.file() instanceof AddFile ? "add" : line.file() instanceof RemoveFile ? "remove" : "cdf";
    }

    private static String plainSchema(Metadata metadata) {
        JsonNode schema = Schemas.json(metadata);
        for (JsonNode column : schema.path("fields")) {
            // A column's other metadata, such as its constraints, is for the table's writers.
            if (column.get("metadata") instanceof ObjectNode notes) {
                notes.retain("comment");
            }
        }
        respellStrings(schema);
        return Json.MAPPER.writeValueAsString(schema);
    }

    /** The protocol has neither {@code char} nor {@code varchar}, and Python's client fails on them. */
    private static void respellStrings(JsonNode fieldOrType) {
        if (fieldOrType instanceof ObjectNode node) {
            node.path("fields").forEach(ParquetFormat::respellStrings);
            for (String key : KEYS_OF_TYPES) {
                if (Schemas.isBoundedString(node.path(key).stringValue(""))) {
                    node.put(key, "string");
                }
                respellStrings(node.path(key));
            }
        }
    }
}
