package io.deltafeed.rows;

import org.jspecify.annotations.Nullable;

/**
 * Where a row is stored that a sink may be unable to send. It holds nothing that the policy keeps back.
 *
 * @param file as the log names it; under a policy, without the values of its partition folders
 * @param row counted from 0 within the file
 * @param key as a plain JSON object; null for a table without keys
 * @param loss why the format cannot carry the row; null if the row is only large
 */
public record RowPointer(
        String file,
        long row,
        @Nullable String key,
        @Nullable String loss) {}
