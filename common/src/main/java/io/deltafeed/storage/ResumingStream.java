package io.deltafeed.storage;

import io.deltafeed.core.ErrorCode;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;

/**
 * A range of an object. A reader may pause for minutes, behind a slow client or Kafka, and stores drop idle
 * connections; so a broken one is replaced by a request for the rest of the same state of the file.
 */
final class ResumingStream extends RangeStream {
    private static final int MAX_BREAKS_WITHOUT_PROGRESS = 3;

    private final Bucket bucket;
    private final CallCounts calls;
    private final Location file;
    private String tag;
    private Bucket.@Nullable Body body;
    private boolean closed;

    /** @param tag empty to take the file as the first response finds it */
    ResumingStream(Bucket bucket, CallCounts calls, Location file, long start, long end, String tag) {
        super(start, end);
        this.bucket = bucket;
        this.calls = calls;
        this.file = file;
        this.tag = tag;
        Bucket.Body first = request();
        this.body = first;
        this.end = first == null ? start : Math.min(end, start + first.length());
        this.tag = first == null ? tag : first.tag();
    }

    private Bucket.@Nullable Body request() {
        calls.add(StorageCall.READ);
        Bucket.Body response = bucket.read(file, position, end, tag.isEmpty() ? null : tag);
        // Not every server that speaks S3 heeds If-Match.
        if (response != null && !tag.isEmpty() && !tag.equals(response.tag())) {
            response.abort().run();
            throw StorageErrors.changed(file);
        }
        return response;
    }

    @Override
    int readSome(byte[] into, int offset, int length) {
        for (int breaks = 1; ; breaks++) {
            InputStream stream = connection();
            try {
                int count = stream.read(into, offset, length);
                if (count < 0) {
                    throw new EOFException("the response ended early");
                }
                if (position + count == end) {
                    release(true);
                }
                return count;
            } catch (IOException | RuntimeException e) { // The SDKs' streams throw unchecked exceptions too.
                release(false);
                if (breaks == MAX_BREAKS_WITHOUT_PROGRESS
                        || Thread.currentThread().isInterrupted()) {
                    throw StorageErrors.unreachable(file, e);
                }
            }
        }
    }

    private InputStream connection() {
        if (closed) {
            throw ErrorCode.STORAGE_UNAVAILABLE.error("The stream of " + UriPaths.quote(file) + " is closed.");
        }
        if (body == null) {
            body = request();
        }
        if (body == null) {
            throw StorageErrors.changed(file);
        }
        return body.stream();
    }

    /** A response that was read to its end gives its connection back to the pool. */
    private void release(boolean complete) {
        Bucket.Body open = body;
        body = null;
        if (open == null) {
            return;
        }
        try {
            if (complete && open.stream().read() < 0) {
                open.stream().close();
                return;
            }
        } catch (IOException | RuntimeException e) {
            // Every byte has arrived, so all that is lost is the connection.
        }
        open.abort().run();
    }

    @Override
    public void close() {
        closed = true;
        release(false);
    }
}
