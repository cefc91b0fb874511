package io.deltafeed.server.tables;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.Json;
import io.deltafeed.core.JsonLineWriter;
import io.deltafeed.rows.EventCursor;
import io.deltafeed.rows.RowCursor;
import io.deltafeed.server.access.Permission;
import io.deltafeed.server.http.Exchange;
import io.deltafeed.server.http.Gzip;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Events as lines, and the line that ends them. Until the first 64 KB are sent, a failure still gets its own status. */
final class RowResponse {
    private static final Duration LOOK_INTERVAL = Duration.ofMillis(200);

    private final Exchange exchange;
    private final Permission permission;
    private final OutputStream body;
    private final JsonLineWriter lines;

    RowResponse(Exchange exchange, long version, Permission permission) throws IOException {
        exchange.response().setContentType(LineResponse.CONTENT_TYPE);
        exchange.response().setHeader(LineResponse.VERSION_HEADER, Long.toString(version));
        this.exchange = exchange;
        this.permission = permission;
        this.body = Gzip.bodyOf(exchange);
        this.lines = JsonLineWriter.ascii(body);
    }

    /** Writes at most that many events. Returns whether more may follow. */
    boolean write(EventCursor events, long maxRows) throws IOException {
        for (long rows = 0; rows < maxRows; rows++) {
            if (!events.isReady() && !awaitNextOrInterrupt(events)) {
                return false;
            }
            events.writeLine(lines);
            exchange.audit().countRow();
        }
        try {
            return awaitNext(events);
        } catch (DeltafeedException ofNextPage) {
            // This page is whole. The next meets the failure first, and so gets its status.
            return true;
        }
    }

    void endRange(RowCursor cursor) throws IOException {
        end(new End(cursor.position().nextVersion(), null, cursor.text()));
    }

    void endPage(String nextPageToken, RowCursor cursor) throws IOException {
        end(new End(null, nextPageToken, cursor.text()));
    }

    @JsonInclude(JsonInclude.Include.NON_NULL)
    record End(@Nullable Long nextVersion, @Nullable String nextPageToken, String cursor) {}

    private void end(End next) throws IOException {
        lines.write(Json.MAPPER.writeValueAsBytes(Map.of("end", next)));
        lines.endLine();
        lines.drain();
        body.close();
    }

    /** A response that has begun breaks off after a whole line. */
    private boolean awaitNextOrInterrupt(EventCursor events) throws IOException {
        try {
            return awaitNext(events);
        } catch (DeltafeedException failure) {
            if (exchange.response().isCommitted()) {
                lines.flush();
            }
            throw failure;
        }
    }

    /** A sort may go on for minutes without a write that would tell that the client has left. */
    private boolean awaitNext(EventCursor events) throws IOException {
        long lookedNanos = System.nanoTime();
        while (!events.await(LOOK_INTERVAL)) {
            if (events.isFinished()) {
                return false;
            } else if (System.nanoTime() - lookedNanos >= LOOK_INTERVAL.toNanos()) {
                exchange.requireClient();
                lookedNanos = System.nanoTime();
            }
        }
        permission.require();
        return true;
    }
}
