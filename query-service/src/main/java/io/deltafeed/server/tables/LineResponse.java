package io.deltafeed.server.tables;

import static io.deltafeed.server.tables.ClientHeaders.spelling;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.deltafeed.core.Json;
import io.deltafeed.core.JsonBytes;
import io.deltafeed.core.LineFormat;
import io.deltafeed.core.Sequence;
import io.deltafeed.lines.FileIdScheme;
import io.deltafeed.lines.Line;
import io.deltafeed.lines.LineBlock;
import io.deltafeed.lines.LineEncoder;
import io.deltafeed.log.DeltaTable;
import io.deltafeed.server.access.SharedTable;
import io.deltafeed.server.http.Exchange;
import io.deltafeed.server.http.Gzip;
import io.deltafeed.server.http.Refusal;
import jakarta.servlet.http.HttpServletResponse;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A response of JSON lines. They are sent in batches, so until the first one a failure still gets its own status. */
final class LineResponse {
    static final String VERSION_HEADER = "Delta-Table-Version";

    static final String CONTENT_TYPE = "application/x-ndjson; charset=utf-8";

    private static final int BATCH_BYTES = 48 << 10;

    private final Exchange exchange;
    private final LineEncoder encoder;
    private final boolean promisedEndStream;
    private final ByteArrayOutputStream batch = new ByteArrayOutputStream(8 << 10);
    private final DeltaTable table;
    private @Nullable OutputStream body;
    private boolean hasUrls;

    @JsonInclude(JsonInclude.Include.NON_NULL)
    record EndStreamAction(
            @Nullable String refreshToken,
            @Nullable String nextPageToken,
            @Nullable Long minUrlExpirationTimestamp,
            @Nullable String errorMessage,
            @Nullable Integer httpStatusErrorCode) {}

    private LineResponse(
            Exchange exchange,
            DeltaTable table,
            LineEncoder encoder,
            long version,
            LineFormat format,
            boolean endStream) {
        this.table = table;
        this.exchange = exchange;
        this.encoder = encoder;
        this.promisedEndStream = endStream;
        HttpServletResponse response = exchange.response();
        response.setContentType(CONTENT_TYPE);
        response.setHeader(VERSION_HEADER, Long.toString(version));
        response.setHeader(
                ClientHeaders.CAPABILITIES,
                "responseformat=" + spelling(format) + (endStream ? ";includeendstreamaction=true" : ""));
    }

    static LineResponse withFiles(
            Exchange exchange, SharedTable table, ClientHeaders client, long version, LineFormat format) {
        FileIdScheme askedFor = client.ids();
        if (askedFor != null) {
            exchange.response().setHeader(ClientHeaders.FILE_ID_HASH, spelling(askedFor));
        }
        LineEncoder encoder = LineEncoder.signing(table.config(), table.log().files(), format, client.idsIn(format));
        return new LineResponse(exchange, table.log(), encoder, version, format, client.wantsEndStreamAction());
    }

    /** It never has an {@code endStreamAction}: Spark needs exactly two lines. */
    static LineResponse withoutFiles(Exchange exchange, SharedTable table, long version, LineFormat format) {
        return new LineResponse(
                exchange,
                table.log(),
                LineEncoder.locating(table.config(), table.log()::files, format),
                version,
                format,
                false);
    }

    /**
     * Closes the sequence.
     *
     * @param requirePermission runs before each block, since a slow client would otherwise get URLs after its token has ended
     */
    void write(Sequence<Line> lines, Runnable requirePermission) throws IOException {
        try (Sequence<LineBlock> blocks = LineBlock.allOf(lines, encoder, table)) {
            for (LineBlock block = blocks.next(); block != null; block = blocks.next()) {
                requirePermission.run();
                JsonBytes bytes = block.bytes();
                OutputStream target = batch.size() + bytes.size() < BATCH_BYTES ? batch : sendBatch();
                target.write(bytes.array(), 0, bytes.size());
                hasUrls |= block.files() > 0;
                exchange.audit().countFiles(block.files());
            }
        }
    }

    void endStream(@Nullable String refreshToken, @Nullable String nextPageToken) {
        append(new EndStreamAction(
                refreshToken, nextPageToken, hasUrls ? encoder.expiresAtMillis() : null, null, null));
    }

    void finish() throws IOException {
        if (body == null) {
            exchange.sendWhole(batch.toByteArray());
        } else {
            sendBatch().close();
        }
    }

    /** Says why a response that has begun will not end, if the client has a way to hear it. */
    void interrupt(RuntimeException failure) throws IOException {
        if (exchange.response().isCommitted() && promisedEndStream) {
            Refusal refusal = exchange.explain(failure);
            // Spark decides by the status whether to try again.
            append(new EndStreamAction(null, null, null, refusal.getMessage(), refusal.status()));
            sendBatch().flush();
        }
    }

    private void append(EndStreamAction action) {
        batch.writeBytes(Json.MAPPER.writeValueAsBytes(Map.of("endStreamAction", action)));
        batch.write('\n');
    }

    private OutputStream sendBatch() throws IOException {
        if (body == null) {
            body = Gzip.bodyOf(exchange);
        }
        batch.writeTo(body);
        batch.reset();
        return body;
    }
}
