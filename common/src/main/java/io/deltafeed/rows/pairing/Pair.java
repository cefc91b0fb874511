package io.deltafeed.rows.pairing;

import org.jspecify.annotations.Nullable;

/**
 * What happened to one row of a key.
 *
 * @param keyIndex counts the version's keys in their order, also those whose rows were all copies
 * @param isLastOfKey always, unless the key has several rows
 * @param indexInKey 0, unless the key has several rows
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared, and too many to copy.
public record Pair(
        byte[] key,
        byte @Nullable [] before,
        byte @Nullable [] after,
        long keyIndex,
        long indexInKey,
        boolean isLastOfKey) {}
