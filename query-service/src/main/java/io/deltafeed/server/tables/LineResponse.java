package io.deltafeed.server.tables;

import static io.deltafeed.server.tables.ClientHeaders.spelling;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.deltafeed.core.Json;
import io.deltafeed.core.LineFormat;
import io.deltafeed.lines.FileIdScheme;
import io.deltafeed.lines.Line;
import io.deltafeed.lines.LineEncoder;
import io.deltafeed.server.access.SharedTable;
import io.deltafeed.server.http.Exchange;
import io.deltafeed.server.http.Refusal;
import jakarta.servlet.http.HttpServletResponse;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A response of JSON lines. They are sent in batches, so until the first one a failure still gets its own status. */
final class LineResponse {
    static final String VERSION_HEADER = "Delta-Table-Version";

    static final String CONTENT_TYPE = "application/x-ndjson; charset=utf-8";

    private static final int BATCH_BYTES = 60 << 10;

    private final Exchange exchange;
    private final LineEncoder encoder;
    private final boolean promisedEndStream;
    private final ByteArrayOutputStream batch = new ByteArrayOutputStream(8 << 10);
    private boolean hasUrls;

    @JsonInclude(JsonInclude.Include.NON_NULL)
    record EndStreamAction(
            @Nullable String refreshToken,
            @Nullable String nextPageToken,
            @Nullable Long minUrlExpirationTimestamp,
            @Nullable String errorMessage,
            @Nullable Integer httpStatusErrorCode) {}

    private LineResponse(Exchange exchange, LineEncoder encoder, long version, LineFormat format, boolean endStream) {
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
        return new LineResponse(exchange, encoder, version, format, client.wantsEndStreamAction());
    }

    /** It never has an {@code endStreamAction}: Spark needs exactly two lines. */
    static LineResponse withoutFiles(Exchange exchange, SharedTable table, long version, LineFormat format) {
        return new LineResponse(
                exchange, LineEncoder.locating(table.config(), table.log().files(), format), version, format, false);
    }

    void write(Line line) throws IOException {
        append(encoder.encode(line));
        if (line instanceof Line.FileLine) {
            hasUrls = true;
            exchange.audit().countFile();
        }
        if (batch.size() >= BATCH_BYTES) {
            sendBatch();
        }
    }

    void endStream(@Nullable String refreshToken, @Nullable String nextPageToken) {
        append(new EndStreamAction(
                refreshToken, nextPageToken, hasUrls ? encoder.expiresAtMillis() : null, null, null));
    }

    void finish() throws IOException {
        if (!exchange.response().isCommitted()) {
            exchange.response().setContentLength(batch.size());
        }
        sendBatch();
    }

    /** Says why a response that has begun will not end, if the client has a way to hear it. */
    void interrupt(RuntimeException failure) throws IOException {
        if (exchange.response().isCommitted() && promisedEndStream) {
            Refusal refusal = exchange.explain(failure);
            // Spark decides by the status whether to try again.
            append(new EndStreamAction(null, null, null, refusal.getMessage(), refusal.status()));
            sendBatch();
            exchange.response().flushBuffer();
        }
    }

    private void append(EndStreamAction action) {
        append(Json.MAPPER.writeValueAsBytes(Map.of("endStreamAction", action)));
    }

    private void append(byte[] line) {
        batch.writeBytes(line);
        batch.write('\n');
    }

    private void sendBatch() throws IOException {
        batch.writeTo(exchange.response().getOutputStream());
        batch.reset();
    }
}
