package io.deltafeed.log;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Feed;
import java.time.Instant;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Supplier;

/**
 * Turns starts, ends and times into versions. It waits for storage.
 *
 * @param startVersion the first version that may be read. No refusal tells of an earlier one.
 */
public record VersionFinder(DeltaTable table, long startVersion) {

    /** Refuses a table that has not yet reached {@code startVersion}. */
    public long latestVersion() {
        long latest = table.latestVersion();
        requireReached(latest);
        return latest;
    }

    /** The version of a start: the one given, or the first at or after a time. */
    public long firstVersion(Bound start) {
        return firstVersion(start, latestVersion());
    }

    /** Finds where a reader of that feed begins. */
    public StartPoint find(Start start, Feed feed) {
        if (start instanceof Bound.Time time) {
            return find(new Bound.Version(firstVersion(time)), feed);
        }
        long latest = table.latestVersion(start instanceof Bound.Version expected ? expected.version() - 1 : 0);
        long first = start instanceof Bound.Version given
                ? given.version()
                : start == Start.EARLIEST ? earliestVersion(feed, latest) : start == Start.LATEST ? latest + 1 : latest;
        if (first != latest + 1 || first < startVersion) {
            requireReached(latest);
            requireShared(first);
            requireCommitted(first, latest);
        }
        boolean lacksHistory = start == Start.EARLIEST && first <= latest && lacksHistoryBefore(first, feed);
        return new StartPoint(first, start == Start.SNAPSHOT, lacksHistory, latest);
    }

    /**
     * Whether the table had rows before the feed was turned on at this version, or before this oldest version of its log.
     * A {@code startVersion} beyond those is the operator's own choice of a later start.
     */
    public boolean lacksHistoryBefore(long version, Feed feed) {
        return version > 0 && !canReadChangesOf(version - 1, feed) && !table.wasEmptyBefore(version);
    }

    /** The last version of a range from {@code first}, which is not after {@code latest}. */
    public long lastVersion(Optional<Bound> end, long first, long latest) {
        long last = end.map(this::lastVersion).orElse(Long.MAX_VALUE);
        requireOrder(first, last);
        return Math.min(last, latest);
    }

    /** The version of a snapshot: the one given, or the last at or before a time. */
    public long snapshotVersion(Bound moment) {
        long version = lastVersion(moment);
        requireShared(version);
        requireCommitted(version, latestVersion());
        return version;
    }

    public long firstVersion(Bound start, long latest) {
        long version = start instanceof Bound.Time at
                ? lookUp(() -> table.firstVersionAtOrAfter(at.time())).orElseThrow(() -> tooLate(at.time(), latest))
                : ((Bound.Version) start).version();
        requireShared(version);
        requireCommitted(version, latest);
        return version;
    }

    private long earliestVersion(Feed feed, long latest) {
        if (feed != Feed.CHANGES || startVersion > latest) {
            return Math.max(startVersion, table.earliestVersion());
        }
        // If the feed is off, this gives the latest version, which the caller then refuses with FEED_OFF.
        return table.feedStart(startVersion).orElse(latest);
    }

    private boolean canReadChangesOf(long version, Feed feed) {
        try {
            return version >= table.earliestVersion()
                    && (feed != Feed.CHANGES
                            || table.stateAt(version).metadata().recordsChanges());
        } catch (DeltafeedException e) {
            e.throwIfTransient();
            return false;
        }
    }

    /** -1 for a time before version 0. */
    private long lastVersion(Bound end) {
        return end instanceof Bound.Time at
                ? lookUp(() -> table.lastVersionAtOrBefore(at.time())).orElse(-1)
                : ((Bound.Version) end).version();
    }

    private OptionalLong lookUp(Supplier<OptionalLong> search) {
        try {
            return search.get();
        } catch (DeltafeedException e) {
            // Its message would name the earliest readable version, which may not be shared.
            boolean hidden = e.code() == ErrorCode.HISTORY_LOST && table.earliestVersion() <= startVersion;
            throw hidden ? notShared() : e;
        }
    }

    public void requireReached(long latest) {
        if (latest < startVersion) {
            throw refusal("It is shared from version " + startVersion + ", which has not been committed yet.");
        }
    }

    public void requireShared(long version) {
        if (version < startVersion) {
            throw notShared();
        }
    }

    private DeltafeedException notShared() {
        return refusal("That is before version " + startVersion + ", the first that is shared.");
    }

    public static void requireCommitted(long version, long latest) {
        if (version > latest) {
            throw refusal("Version " + version + " is after the latest version, " + latest + ".");
        }
    }

    private static void requireOrder(long start, long end) {
        if (end < start) {
            throw refusal("The range ends before its start, version " + start + ".");
        }
    }

    private static DeltafeedException tooLate(Instant time, long latest) {
        return refusal("The timestamp " + time + " is after the commit of the latest version, " + latest + ".");
    }

    private static DeltafeedException refusal(String message) {
        return ErrorCode.INVALID_REQUEST.error(message);
    }
}
