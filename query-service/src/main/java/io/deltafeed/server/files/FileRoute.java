package io.deltafeed.server.files;

import static java.util.Objects.requireNonNullElse;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.TableName;
import io.deltafeed.server.access.Catalog;
import io.deltafeed.server.access.SharedTable;
import io.deltafeed.server.http.Exchange;
import io.deltafeed.server.http.Parameters;
import io.deltafeed.server.http.Refusal;
import io.deltafeed.server.limits.Slots;
import io.deltafeed.storage.Location;
import io.deltafeed.storage.SignedFile;
import io.deltafeed.storage.StoredFile;
import io.deltafeed.storage.TableFiles;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpRange;
import org.springframework.stereotype.Controller;
import org.springframework.web.bind.annotation.GetMapping;

/** Serves a local table's files as an object store would: to whoever has a signed URL, whole or by range. */
@Controller
public final class FileRoute {
    private final Slots downloads;

    private final Function<TableName, Catalog> lookFor;

    /** @param lookFor lists again, since a publisher signs URLs for a table as soon as it has found it */
    public FileRoute(Slots downloads, Function<TableName, Catalog> lookFor) {
        this.lookFor = lookFor;
        this.downloads = downloads;
    }

    private record Span(long offset, long length) {}

    @GetMapping("/files/{file}")
    void file(Catalog catalog, Exchange exchange) throws IOException {
        SignedFile signed = verify(catalog, exchange);
        SharedTable table = catalog.table(signed.table()).orElseGet(() -> foundLate(signed.table()));
        exchange.concern(table.config(), table.log());
        table.requireSignedFiles();
        TableFiles files = table.log().files();
        Location location = signed.in(files);
        StoredFile file = files.stat(location)
                .orElseThrow(() -> Refusal.of(404, "The file is gone from storage. VACUUM may have removed it."));
        Span span = describe(exchange, file);
        if (!exchange.isHead()) {
            downloads.take(exchange, table.name().share());

            try (InputStream bytes = files.open(location, span.offset(), span.length())) {
                bytes.transferTo(exchange.response().getOutputStream());
            }
        }
    }

    private SharedTable foundLate(TableName name) {
        Catalog catalog = lookFor.apply(name);
        return catalog.table(name).orElseThrow(() -> {
            catalog.requireListed(name.share(), name.schema());
            return Refusal.of(404, "The file's table is no longer shared.");
        });
    }

    /** Clients take a 403 as the sign to ask for new URLs. */
    private static SignedFile verify(Catalog catalog, Exchange exchange) {
        Parameters query = exchange.query();
        try {
            return catalog.stores()
                    .verify(
                            exchange.pathVariable("file"),
                            requireNonNullElse(query.text("se"), ""),
                            requireNonNullElse(query.text("sig"), ""));
        } catch (DeltafeedException refused) {
            throw Refusal.of(403, refused.getMessage());
        }
    }

    private static Span describe(Exchange exchange, StoredFile file) {
        HttpServletResponse response = exchange.response();
        HttpRange range = singleRange(exchange.header("Range"));
        Span span = new Span(0, file.size());
        if (range != null) {
            long first = range.getRangeStart(file.size());
            long last = range.getRangeEnd(file.size());
            if (first > last) {
                response.setHeader("Content-Range", "bytes */" + file.size());
                throw Refusal.of(416, "The range lies outside the file, which has " + file.size() + " bytes.");
            }
            span = new Span(first, last - first + 1);
            response.setStatus(HttpServletResponse.SC_PARTIAL_CONTENT);
            response.setHeader("Content-Range", "bytes " + first + "-" + last + "/" + file.size());
        }
        response.setContentType("application/octet-stream");
        response.setContentLengthLong(span.length());
        response.setHeader("Accept-Ranges", "bytes");
        response.setHeader("X-Content-Type-Options", "nosniff");
        response.setDateHeader("Last-Modified", file.modifiedMillis());
        return span;
    }

    /** HTTP lets a server ignore a range that is malformed, or several, and send the whole. */
    private static @Nullable HttpRange singleRange(@Nullable String header) {
        try {
            List<HttpRange> ranges = HttpRange.parseRanges(header);
            return ranges.size() == 1 ? ranges.get(0) : null;
        } catch (IllegalArgumentException malformed) {
            return null;
        }
    }
}
