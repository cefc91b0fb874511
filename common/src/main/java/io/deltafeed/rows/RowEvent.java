package io.deltafeed.rows;

import org.jspecify.annotations.Nullable;

/**
 * One changed row.
 *
 * @param key null for a table without keys
 * @param endsKey whether a tombstone follows it
 * @param next where to resume once it is delivered
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared, and too many to copy.
public record RowEvent(byte @Nullable [] key, byte[] value, boolean endsKey, RowPosition next) {}
