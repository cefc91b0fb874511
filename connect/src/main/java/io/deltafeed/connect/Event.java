package io.deltafeed.connect;

import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/**
 * One changed row, as Connect's objects.
 *
 * @param key null for a table without keys
 * @param endsKey whether a tombstone follows it
 * @param heapBytes about how much memory its objects take
 */
record Event(@Nullable Struct key, Struct value, boolean endsKey, long version, long heapBytes) {}
