package io.deltafeed.log;

import org.jspecify.annotations.Nullable;

/**
 * A {@link Start}, as it was found in a log.
 *
 * @param version the first to be read, which may be the one after the latest
 * @param isSnapshot whether all rows of that version are read, and not its changes
 * @param lacksHistory whether the earliest changes were asked for, and the table had rows before them
 */
public record StartPoint(long version, boolean isSnapshot, boolean lacksHistory, long latestVersion) {

    /** The version whose schema and settings are the first that reading will meet, as far as the log shows. */
    public long knownVersion() {
        return Math.min(version, latestVersion);
    }

    /** A copy of the rows would lack the older ones, unless it began with a snapshot. */
    public StartPoint forRows() {
        return new StartPoint(version, isSnapshot || lacksHistory, lacksHistory, latestVersion);
    }

    public Anchor anchorIn(DeltaTable table) {
        return isSnapshot || version > latestVersion ? Anchor.at(table, knownVersion()) : Anchor.before(table, version);
    }

    /** Null unless it is a snapshot. */
    public @Nullable SnapshotPin pinIn(DeltaTable table) {
        return isSnapshot ? table.snapshot(version).pin() : null;
    }
}
