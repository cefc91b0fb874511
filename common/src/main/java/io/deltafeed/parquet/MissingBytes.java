package io.deltafeed.parquet;

/** Unwinds a reader that has come to the end of what is downloaded. Its state is then as before the call. */
final class MissingBytes extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final transient ByteRange range;

    MissingBytes(ByteRange range) {
        super(null, null, false, false);
        this.range = range;
    }

    ByteRange range() {
        return range;
    }
}
