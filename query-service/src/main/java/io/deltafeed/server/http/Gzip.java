package io.deltafeed.server.http;

import static java.util.Objects.requireNonNullElse;

import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.OutputStream;
import java.io.StringReader;
import java.util.zip.Deflater;
import java.util.zip.GZIPOutputStream;
import org.apache.tomcat.util.http.parser.AcceptEncoding;

/** Compresses a response for a client that accepts that. One that is cut short lacks the trailer, and so fails there. */
public final class Gzip extends GZIPOutputStream {
    private static final int BUFFER_BYTES = 8 << 10;

    /** Tomcat's own compression has a fixed level, which is several times slower than the rest of a response. */
    private Gzip(OutputStream out) throws IOException {
        super(out, BUFFER_BYTES, true);
        def.setLevel(Deflater.BEST_SPEED);
    }

    /** The response's body, compressed or not. Close it only once it is whole. */
    public static OutputStream bodyOf(Exchange exchange) throws IOException {
        HttpServletResponse response = exchange.response();
        response.setHeader("Vary", "Accept-Encoding");
        if (!isAcceptedBy(exchange)) {
            return response.getOutputStream();
        }
        response.setHeader("Content-Encoding", "gzip");
        Gzip body = new Gzip(response.getOutputStream());
        exchange.atEnd(body.def::end);
        return body;
    }

    static boolean isAcceptedBy(Exchange exchange) throws IOException {
        String encodings = requireNonNullElse(exchange.header("Accept-Encoding"), "");
        return AcceptEncoding.parse(new StringReader(encodings)).stream()
                .anyMatch(accepted -> accepted.getEncoding().equalsIgnoreCase("gzip"));
    }
}
