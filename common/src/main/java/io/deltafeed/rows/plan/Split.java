package io.deltafeed.rows.plan;

import io.deltafeed.actions.FileAction;

/**
 * The unit of reading: the changed rows of one file, from a row on.
 *
 * @param index of the part within its version
 * @param bytesBefore the {@link FilePart#bytes} of the parts before it
 * @param isSent whether its events have been sent already, so that it is read only to check its keys
 */
public record Split(long index, long bytesBefore, FilePart part, long fromRow, RowShape shape, boolean isSent) {

    public Split asSent() {
        return new Split(index, bytesBefore, part, fromRow, shape, true);
    }

    public FileAction file() {
        return part.file();
    }
}
