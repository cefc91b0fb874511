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
final class ResumingStream extends InputStream {
    private static final int MAX_BREAKS_WITHOUT_PROGRESS = 3;

    private final Bucket bucket;
    private final CallCounts calls;
    private final Location file;
    private long position;
    private long end;
    private String tag;
    private Bucket.@Nullable Body body;
    private boolean closed;

    /** @param tag empty to take the file as the first response finds it */
    ResumingStream(Bucket bucket, CallCounts calls, Location file, long start, long end, String tag) {
        this.bucket = bucket;
        this.calls = calls;
        this.file = file;
        this.position = start;
        this.end = end;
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
    public int read() {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
    }

    @Override
    public int read(byte[] into, int offset, int length) {
        if (length == 0) {
            return 0;
        }
        if (position >= end) {
            return -1;
        }
        for (int breaks = 1; ; breaks++) {
            InputStream stream = connection();
            try {
                int count = stream.read(into, offset, (int) Math.min(length, end - position));
                if (count < 0) {
                    throw new EOFException("the response ended early");
                }
                position += count;
                if (position == end) {
                    release();
                }
                return count;
            } catch (IOException | RuntimeException e) { // The SDKs' streams throw unchecked exceptions too.
                release();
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
    private void release() {
        Bucket.Body open = body;
        body = null;
        if (open == null) {
            return;
        }
        try {
            if (position == end && open.stream().read() < 0) {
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
        release();
    }
}
