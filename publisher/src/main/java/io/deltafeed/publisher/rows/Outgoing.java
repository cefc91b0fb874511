package io.deltafeed.publisher.rows;

import org.jspecify.annotations.Nullable;

/**
 * A record's value with its destination, since a sink learns that only from the record.
 *
 * @param partition or {@link #BY_KEY}
 * @param value null for a tombstone
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared, and too many to copy.
record Outgoing(String topic, int partition, byte @Nullable [] value) {
    static final int BY_KEY = -1;
}
