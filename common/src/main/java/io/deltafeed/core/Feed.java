package io.deltafeed.core;

/** Which files of a commit are its changes. */
public enum Feed {
    /** The change data feed, as {@code /changes} gives it. */
    CHANGES,
    /** Files added and removed with {@code dataChange}, as a {@code startingVersion} query gives them. */
    FILES,
    /** The change data feed at each version that has it on, and the data changes at every other version. */
    AUTO;

    /** The feed that is read at a version, which is never {@link #AUTO}. */
    public Feed at(boolean recordsChanges) {
        return this != AUTO ? this : recordsChanges ? CHANGES : FILES;
    }

    /**
     * Whether a reader can change from one feed to the other at any place, even inside a version. {@link #CHANGES} reads
     * what {@link #AUTO} reads, or else stops before the version.
     */
    public boolean agreesWith(Feed other) {
        return at(true) == other.at(true);
    }
}
