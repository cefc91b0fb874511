package io.deltafeed.lines;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.deltafeed.actions.DeletionVector;
import io.deltafeed.core.Digests;
import io.deltafeed.core.JsonBytes;
import io.deltafeed.core.LineFormat;
import io.deltafeed.kernel.VectorFiles;
import io.deltafeed.lines.Line.FileLine;
import io.deltafeed.lines.Line.MetadataLine;
import io.deltafeed.lines.Line.ProtocolLine;
import io.deltafeed.lines.SignedLine.Link;
import io.deltafeed.storage.Location;
import io.deltafeed.storage.TableFiles;
import io.deltafeed.storage.UrlSigner;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Turns one table's lines into bytes. Make one for each response or batch: its URLs' lifetime starts with it. Not thread-safe. */
public final class LineEncoder {
    private final ShareTerms table;
    private final Supplier<TableFiles> files;

    private final FormatWriter format;
    private final FileIdScheme ids;
    private final Function<Location, String> urls;
    private final @Nullable Long expiresAtMillis;
    private final JsonBytes single = new JsonBytes();

    private LineEncoder(
            ShareTerms table,
            Supplier<TableFiles> files,
            LineFormat format,
            FileIdScheme ids,
            Function<Location, String> urls,
            @Nullable Long expiresAtMillis) {
        this.table = table;
        this.files = files;
        this.format = format == LineFormat.DELTA ? new DeltaFormat() : new ParquetFormat(table.historyShared());
        this.ids = ids;
        this.urls = urls;
        this.expiresAtMillis = expiresAtMillis;
    }

    public static LineEncoder signing(ShareTerms table, TableFiles files, LineFormat format, FileIdScheme ids) {
        UrlSigner signer = files.signer();
        return new LineEncoder(table, () -> files, format, ids, signer::sign, signer.expiresAtMillis());
    }

    /** With plain storage URIs, which grant nothing and never expire. */
    public static LineEncoder locating(ShareTerms table, TableFiles files, LineFormat format) {
        return locating(table, () -> files, format);
    }

    /** For lines that may name no file, so that a table without a place in storage can have them too. */
    public static LineEncoder locating(ShareTerms table, Supplier<TableFiles> files, LineFormat format) {
        return new LineEncoder(
                table,
                files,
                format,
                FileIdScheme.of(format),
                file -> files.get().uri(file),
                null);
    }

    /** When its URLs stop working, or null if they do not. */
    public @Nullable Long expiresAtMillis() {
        return expiresAtMillis;
    }

    /** One compact JSON object in ASCII, without a newline. After a failure the encoder is of no further use. */
    public byte[] encode(Line line) {
        encode(line, single);
        return single.take();
    }

    /** Appends the line. Several threads may call this at once, each with its own buffer. */
    void encode(Line line, JsonBytes out) {
        Fields json = new Fields(out).open();
        if (line instanceof FileLine file) {
            format.file(sign(file), json);
        } else if (line instanceof MetadataLine metadata) {
            format.metadata(metadata.metadata(), json.open("metaData"));
            directoryAccess(json.number("version", metadata.version())).close();
        } else if (line instanceof ProtocolLine protocol) {
            format.protocol(protocol, json.open("protocol"));
            json.close();
        }
        json.close();
    }

    private SignedLine sign(FileLine line) {
        DeletionVector vector = line.file().deletionVector();
        Link vectorLink = vector == null || vector.isInline() ? null : link(VectorFiles.path(vector));
        return new SignedLine(line, link(line.file().path()), vectorLink, expiresAtMillis);
    }

    private Link link(String path) {
        return new Link(
                Digests.hex(ids.newDigest().digest(path.getBytes(UTF_8))),
                urls.apply(files.get().resolve(path)));
    }

    /** Only a client that may read the table's folder is told where it is. */
    private Fields directoryAccess(Fields metaData) {
        if (!table.protocolAccessModes().contains("dir")) {
            return metaData;
        }
        List<String> roots = files.get().roots().stream().map(files.get()::uri).toList();
        return metaData.text("location", roots.get(0))
                .texts("auxiliaryLocations", roots.size() == 1 ? null : roots.subList(1, roots.size()))
                .texts("accessModes", table.protocolAccessModes());
    }
}
