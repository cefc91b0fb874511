package io.deltafeed.publisher.lines;

/** The size of a batch, and whether a version that does not fit is split or left for a larger one. */
public record BatchLimit(int bytes, boolean splitsVersions) {
    /** For keeping up with a table. Many tables may hold one at once. */
    public static final BatchLimit SMALL = new BatchLimit(1 << 20, false);

    /** For a backlog. Few tables hold one at once. */
    public static final BatchLimit LARGE = new BatchLimit(8 << 20, true);
}
