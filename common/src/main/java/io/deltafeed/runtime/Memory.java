package io.deltafeed.runtime;

/** Where a step announces what it allocates, before it does. */
@FunctionalInterface
public interface Memory {
    Memory UNLIMITED = bytes -> {};

    /** Fails if the bytes may not be allocated. */
    void reserve(long bytes);

    /** A limit on each single allocation keeps no count, and so has nothing to do here. */
    default void release(long bytes) {}
}
