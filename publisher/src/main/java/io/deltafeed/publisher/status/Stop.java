package io.deltafeed.publisher.status;

import org.jspecify.annotations.Nullable;

/**
 * A stop as other processes learn of it. It holds only while the table is at this version and epoch, so one that its
 * writer did not live to take back does no harm.
 */
public record Stop(@Nullable Long version, long epoch, Problem problem) {
    /** Where stops are kept for {@code deltafeed status}. Must not block. */
    public interface Sink {
        /** Stores a stop, or with null that it is over. */
        void put(FeedStatus.Id id, @Nullable Stop stop);
    }
}
