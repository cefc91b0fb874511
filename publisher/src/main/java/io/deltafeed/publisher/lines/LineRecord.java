package io.deltafeed.publisher.lines;

import io.deltafeed.log.Anchor;

/**
 * One line with what its headers say.
 *
 * @param anchor at the line's version
 * @param index from 0 within the version
 * @param files how many the version has, each of which is usually a line
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared, and a copy of every line would cost too much.
public record LineRecord(Anchor anchor, long index, long files, boolean last, boolean snapshot, byte[] value) {
    long version() {
        return anchor.version();
    }

    String tableId() {
        return anchor.tableId();
    }
}
