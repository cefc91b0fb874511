package io.deltafeed.rows;

import io.deltafeed.core.Feed;

/** What happens where a version writes a key's row again as it was. Positions store these names. */
public enum UnchangedRows {
    /** The row is an update if the change feed has it, and is left out if it comes from the data files. */
    AUTO,
    SEND,
    SKIP;

    /** Whether they are left out of a version that is read from that feed. */
    public boolean areSkippedIn(Feed read) {
        return this == SKIP || (this == AUTO && read == Feed.FILES);
    }
}
