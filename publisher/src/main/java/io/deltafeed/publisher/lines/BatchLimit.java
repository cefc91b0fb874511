package io.deltafeed.publisher.lines;

/** The size of a batch, and whether a version that does not fit is split or left for a larger one. */
public record BatchLimit(int bytes, boolean splitsVersions) {
    /** The limit for a table that is keeping up. Many tables may hold such a batch at once. */
    public static final BatchLimit SMALL = new BatchLimit(1 << 20, false);

    /** The limit for a table with a backlog. Few tables hold such a batch at once. */
    public static final BatchLimit LARGE = new BatchLimit(8 << 20, true);

    /** Under a limit of bytes each second, a version that does not fit has no larger batch to wait for. */
    BatchLimit atMost(long room) {
        return room >= bytes ? this : new BatchLimit((int) Math.max(1, room), true);
    }
}
