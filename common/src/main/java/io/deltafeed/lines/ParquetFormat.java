package io.deltafeed.lines;

import io.deltafeed.actions.AddFile;
import io.deltafeed.actions.FileAction;
import io.deltafeed.actions.Metadata;
import io.deltafeed.actions.RemoveFile;
import io.deltafeed.lines.Line.FileLine;
import io.deltafeed.lines.Line.ProtocolLine;
import io.deltafeed.lines.Line.SnapshotLine;
import io.deltafeed.schema.PlainSchema;
import java.util.Map;

/** Lines for clients that read plain Parquet files and know nothing of Delta's log. */
final class ParquetFormat implements FormatWriter {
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
                .text("schemaString", PlainSchema.of(metadata.schemaString()))
                .texts("partitionColumns", metadata.partitionColumns())
                .textMap("configuration", offersFeed ? Map.of("enableChangeDataFeed", "true") : Map.of());
    }

    @Override
    public void file(SignedLine signed, Fields line) {
        FileAction file = signed.line().file();

        line.open(wrapper(signed.line()))
                .text("url", signed.data().url())
                .text("id", signed.data().id())
                .textMap(
                        "partitionValues",
                        partitions.of(file.partitionValues(), signed.line().metadata()))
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
}
