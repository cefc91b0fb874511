package io.deltafeed.parquet;

/** A stretch of a file. */
public record ByteRange(long offset, int length) {
    public long end() {
        return offset + length;
    }

    boolean contains(long start, int count) {
        return start >= offset && start + count <= end();
    }
}
