package io.deltafeed.lines;

import io.deltafeed.actions.AddFile;
import io.deltafeed.actions.CdcFile;
import io.deltafeed.actions.DeletionVector;
import io.deltafeed.actions.FileAction;
import io.deltafeed.actions.Metadata;
import io.deltafeed.actions.RemoveFile;
import io.deltafeed.lines.Line.ProtocolLine;
import io.deltafeed.lines.SignedLine.Link;

/** Lines that wrap the log's own actions, with URLs for paths, for clients that rebuild a Delta log from them. */
final class DeltaFormat implements FormatWriter {
    @Override
    public void protocol(ProtocolLine line, Fields protocol) {
        protocol.number("version", line.version())
                .open("deltaProtocol")
                .number("minReaderVersion", line.protocol().minReaderVersion())
                .number("minWriterVersion", line.protocol().minWriterVersion())
                .texts("readerFeatures", line.protocol().readerFeatures())
                .texts("writerFeatures", line.protocol().writerFeatures())
                .close();
    }

    @Override
    public void metadata(Metadata metadata, Fields metaData) {
        metaData.open("deltaMetadata")
                .text("id", metadata.id())
                .text("name", metadata.name())
                .text("description", metadata.description())
                .open("format")
                .text("provider", metadata.formatProvider())
                .textMap("options", metadata.formatOptions())
                .close()
                .text("schemaString", metadata.schemaString())
                .texts("partitionColumns", metadata.partitionColumns())
                .textMap("configuration", metadata.configuration())
                .number("createdTime", metadata.createdTime())
                .close();
    }

    @Override
    public void file(SignedLine signed, Fields line) {
        FileAction file = signed.line().file();
        Link vector = signed.vector();
        Fields action = line.open("file")
                .text("id", signed.data().id())
                .text("deletionVectorFileId", vector == null ? null : vector.id())
                .number("version", signed.line().version())
                .number("timestamp", signed.line().timestampMillis())
                .number("expirationTimestamp", signed.expiresAtMillis())
                .open("deltaSingleAction")
                .open(file instanceof AddFile ? "add" : file instanceof RemoveFile ? "remove" : "cdc")
                .text("path", signed.data().url())
                .textMap("partitionValues", file.partitionValues())
                .number("size", file.size())
                .flag("dataChange", file.dataChange());
        ownFields(file, action);
        deletionVector(signed, action);
        action.close().close().close();
    }

    private static void ownFields(FileAction file, Fields action) {
        if (file instanceof AddFile add) {
            action.number("modificationTime", add.modificationTime())
                    .stats(add.stats())
                    .textMap("tags", add.tags())
                    .number("baseRowId", add.baseRowId())
                    .number("defaultRowCommitVersion", add.defaultRowCommitVersion())
                    .text("clusteringProvider", add.clusteringProvider());
        } else if (file instanceof RemoveFile remove) {
            action.number("deletionTimestamp", remove.deletionTimestamp())
                    .flag("extendedFileMetadata", remove.extendedFileMetadata())
                    .stats(remove.stats())
                    .textMap("tags", remove.tags())
                    .number("baseRowId", remove.baseRowId())
                    .number("defaultRowCommitVersion", remove.defaultRowCommitVersion());
        } else if (file instanceof CdcFile cdc) {
            action.textMap("tags", cdc.tags());
        }
    }

    private static void deletionVector(SignedLine signed, Fields action) {
        DeletionVector vector = signed.line().file().deletionVector();
        Link link = signed.vector();
        if (vector != null) {
            action.open("deletionVector")
                    .text("storageType", link == null ? vector.storageType() : "p")
                    .text("pathOrInlineDv", link == null ? vector.pathOrInlineDv() : link.url())
                    .number("offset", vector.offset())
                    .number("sizeInBytes", vector.sizeInBytes())
                    .number("cardinality", vector.cardinality())
                    .close();
        }
    }
}
