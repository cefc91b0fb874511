package io.deltafeed.rows.plan;

import io.deltafeed.actions.FileAction;

/**
 * The unit of reading: the changed rows of one file, from a row on.
 *
 * @param index of the part within its version
 */
public record Split(long index, Part part, long fromRow, RowShape shape) {
    public FileAction file() {
        return part.file();
    }
}
