package io.deltafeed.publisher.lines;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.deltafeed.publisher.kafka.NumberHeader;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;

/** The headers of a line's record. Each value is UTF-8 text, and a flag is {@code true} or absent. */
final class LineHeaders {
    private static final String LAST = "deltafeed.last";
    private static final String TABLE_ID = "deltafeed.table-id";
    private static final String SNAPSHOT = "deltafeed.snapshot";

    private LineHeaders() {}

    static List<Header> of(LineRecord line) {
        List<Header> headers = new ArrayList<>(5);
        headers.add(NumberHeader.VERSION.of(line.version()));
        headers.add(NumberHeader.INDEX.of(line.index()));
        headers.add(header(TABLE_ID, line.tableId()));
        if (line.last()) {
            headers.add(header(LAST, "true"));
        }
        if (line.snapshot()) {
            headers.add(header(SNAPSHOT, "true"));
        }
        return headers;
    }

    static Header header(String name, String value) {
        return new RecordHeader(name, value.getBytes(UTF_8));
    }
}
