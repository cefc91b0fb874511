package io.deltafeed.core;

/** Which files of a commit are its changes. */
public enum Feed {
    /** The change data feed, as {@code /changes} gives it. */
    CHANGES,
    /** Files added and removed with {@code dataChange}, as a {@code startingVersion} query gives them. */
    FILES
}
