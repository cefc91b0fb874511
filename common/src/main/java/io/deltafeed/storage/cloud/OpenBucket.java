package io.deltafeed.storage.cloud;

/** Keeps a bucket open for one request or download. */
public record OpenBucket(Bucket bucket, Runnable onClose) implements AutoCloseable {
    @Override
    public void close() {
        onClose.run();
    }
}
