package io.deltafeed.runtime;

/** Where a step announces what it allocates, before it does. */
public interface Memory {
    /** Fails if the bytes may not be allocated. */
    void reserve(long bytes);

    void release(long bytes);
}
