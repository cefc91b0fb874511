package io.deltafeed.rows.plan;

import io.deltafeed.actions.FileAction;

/**
 * The unit of reading: the changed rows of one file, from a row on.
 *
 * @param index of the part within its version
 * @param isSent whether its events have been sent already, so that it is read only to check its keys
 */
public record Split(long index, FilePart part, long fromRow, RowShape shape, boolean isSent) {

    public Split asSent() {
        return new Split(index, part, fromRow, shape, true);
    }

    public FileAction file() {
        return part.file();
    }
}
