package io.deltafeed.storage.cloud;

import io.deltafeed.core.ErrorCode;
import io.deltafeed.storage.Location;
import io.deltafeed.storage.StorageCall;
import io.deltafeed.storage.spi.CallCounts;
import io.deltafeed.storage.spi.RangeStream;
import io.deltafeed.storage.spi.StorageErrors;
import io.deltafeed.storage.spi.UriPaths;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A range of an object. A reader may pause for minutes, behind a slow client or Kafka, and stores drop idle
 * connections; so a broken one is replaced by a request for the rest of the same state of the file.
 */
final class ResumingStream extends RangeStream {
    private static final int MAX_BREAKS_WITHOUT_PROGRESS = 3;

    private final Supplier<OpenBucket> opener;
    private final CallCounts calls;
    private final Location file;
    private final WantedState wanted;
    private String firstTag = "";
    private Bucket.@Nullable Body body;
    private @Nullable OpenBucket opened;
    private boolean closed;

    /** Judges a response that has no earlier response's ETag to be compared with. */
    interface WantedState {
        /** Whether a response with this ETag, which ends at this position in the file, may be read. */
        boolean matches(String tag, long end);
    }

    ResumingStream(
            Supplier<OpenBucket> opener, CallCounts calls, Location file, long start, long end, WantedState wanted) {
        super(start, end);
        this.opener = opener;
        this.calls = calls;
        this.file = file;
        this.wanted = wanted;
        Bucket.Body first = request();
        this.end = first == null ? start : Math.min(end, start + first.length());
        this.firstTag = first == null ? "" : first.tag();
    }

    /** ETags are compared here and not by If-Match, which some servers ignore and which no weak ETag passes. */
    private Bucket.@Nullable Body request() {
        try {
            opened = opener.get();
            Bucket bucket = opened.bucket();
            body = calls.remote(StorageCall.READ, file, () -> Optional.ofNullable(bucket.read(file, position, end)))
                    .orElse(null);
            if (body == null) {
                release(false);
            } else if (!isOfTheWantedState(body)) {
                throw StorageErrors.changed(file);
            }
            return body;
        } catch (RuntimeException e) {
            release(false);
            throw e;
        }
    }

    private boolean isOfTheWantedState(Bucket.Body response) {
        return firstTag.isEmpty()
                ? wanted.matches(response.tag(), position + response.length())
                : firstTag.equals(response.tag());
    }

    @Override
    protected int readSome(byte[] into, int offset, int length) {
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
        Bucket.Body open = body == null ? request() : body;
        if (open == null) {
            throw StorageErrors.changed(file);
        }
        return open.stream();
    }

    private void release(boolean complete) {
        Bucket.Body open = body;
        OpenBucket held = opened;
        body = null;
        opened = null;
        try (held) {
            if (open != null) {
                finish(open, complete);
            }
        }
    }

    /** A response that was read to its end gives its connection back to the pool. */
    private static void finish(Bucket.Body open, boolean complete) {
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
