package io.deltafeed.lines;

import io.deltafeed.actions.AddFile;
import io.deltafeed.actions.FileAction;
import io.deltafeed.actions.Metadata;
import io.deltafeed.actions.RemoveFile;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Json;
import io.deltafeed.lines.Line.FileLine;
import io.deltafeed.lines.Line.ProtocolLine;
import io.deltafeed.lines.Line.SnapshotLine;
import java.util.Map;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Lines for clients that read plain Parquet files and know nothing of Delta's log. */
record ParquetFormat(boolean historyShared) implements FormatWriter {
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
                .text("schemaString", withCommentsOnly(metadata.schemaString()))
                .texts("partitionColumns", metadata.partitionColumns())
                .textMap("configuration", offersFeed ? Map.of("enableChangeDataFeed", "true") : Map.of());
    }

    @Override
    public void file(SignedLine signed, Fields line) {
        FileAction file = signed.line().file();
        line.open(wrapper(signed.line()))
                .text("url", signed.data().url())
                .text("id", signed.data().id())
                .textMap("partitionValues", file.partitionValues())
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

    /** A column's other metadata, such as its constraints, is for the table's writers. */
    private static String withCommentsOnly(String schemaString) {
        JsonNode schema;
        try {
            schema = Json.MAPPER.readTree(schemaString);
        } catch (JacksonException e) {
            throw ErrorCode.LOG_CORRUPT.error("The table's schemaString is not valid JSON.", e);
        }
        for (JsonNode column : schema.path("fields")) {
            if (column.get("metadata") instanceof ObjectNode metadata) {
                metadata.retain("comment");
            }
        }
        return Json.MAPPER.writeValueAsString(schema);
    }
}
