package io.deltafeed.changes;

import io.deltafeed.config.PolicyConfig;
import io.deltafeed.config.StartFrom;
import io.deltafeed.config.TableConfig;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Feed;
import io.deltafeed.core.LineFormat;
import io.deltafeed.log.DeltaTable;
import io.deltafeed.policy.FileFilter;
import java.time.Instant;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Supplier;

/**
 * A table's history as far as one share offers it. Ranges are validated here, and no refusal tells of a version
 * below the share's {@code startVersion}.
 */
public final class SharedHistory {
    private final DeltaTable table;
    private final long startVersion;
    private final FileFilter allowed;

    /** History from {@code startVersion} on. */
    public SharedHistory(DeltaTable table, long startVersion) {
        this(table, startVersion, PolicyConfig.NONE);
    }

    private SharedHistory(DeltaTable table, long startVersion, PolicyConfig policy) {
        this.allowed = new FileFilter(policy, table);
        this.table = table;
        this.startVersion = startVersion;
    }

    /** Refuses a table without {@code historyShared}. Its ranges hold only the files that its policy allows. */
    public static SharedHistory of(TableConfig config, DeltaTable table) {
        if (!config.historyShared()) {
            throw refusal("Its history is not shared, so only its latest snapshot can be read.");
        }
        return new SharedHistory(table, config.startVersion(), config.policy());
    }

    public ChangeRange changeFeed(ChangeFeedRequest request, Capabilities client) {
        long latest = latestVersion();
        long start = firstVersion(request.start(), latest);
        long end = lastVersion(request.end(), start, latest);
        boolean history = request.includeHistoricalMetadata();
        LineSelection selection =
                new LineSelection(Feed.CHANGES, LineFormat.DELTA, history, request.includeHistoricalProtocol());
        ChangePlan plan = new ChangePlan(start, end, history ? start : latest, selection);
        return ChangeRange.check(table, allowed, plan, client);
    }

    public ChangeRange dataChanges(DataChangesRequest request, Capabilities client) {
        long latest = latestVersion();
        long start = firstVersion(request.start(), latest);
        long end = request.end().map(Bound.Version::version).orElse(latest);
        requireCommitted(end, latest);
        requireOrder(start, end);
        LineSelection selection =
                new LineSelection(Feed.FILES, LineFormat.DELTA, true, request.includeHistoricalProtocol());
        return ChangeRange.check(table, allowed, new ChangePlan(start, end, start, selection), client);
    }

    /**
     * A later page of either query. Its lines start at the position, and go on past {@code maxFiles} files if the range
     * does.
     */
    public ChangeRange resume(ChangePlan plan, LinePosition position, long maxFiles) {
        requireShared(plan.startVersion());
        return ChangeRange.resume(table, allowed, plan, position, maxFiles);
    }

    /** Refuses a table that has not yet reached the share's {@code startVersion}. */
    public long latestVersion() {
        long latest = table.latestVersion();
        if (latest < startVersion) {
            throw refusal("It is shared from version " + startVersion + ", which has not been committed yet.");
        }
        return latest;
    }

    /** The version of a start: the one given, or the first at or after a time. */
    public long firstVersion(Bound start) {
        return firstVersion(start, latestVersion());
    }

    /**
     * The first version whose changes a reader of that feed gets, or for a snapshot the version of that. It may be the
     * one after the latest, which is still to come.
     */
    public long firstVersion(StartFrom from, Feed feed, long latest) {
        long start;
        if (from instanceof StartFrom.Version given) {
            start = given.version();
        } else if (from instanceof StartFrom.Timestamp given) {
            start = firstVersion(new Bound.Time(given.time()));
        } else if (from instanceof StartFrom.Earliest) {
            start = earliestVersion(feed, latest);
        } else {
            start = from instanceof StartFrom.Latest ? latest + 1 : latest;
        }
        return start == latest + 1 && start >= startVersion ? start : firstVersion(new Bound.Version(start));
    }

    /**
     * Whether rows that are asked for from {@code earliest}, which is this version, must begin with its snapshot. That is so
     * if the table had rows before the feed was turned on, or before the oldest version of its log. A {@code startVersion}
     * beyond those is the operator's own choice of a later start.
     */
    public boolean needsSnapshotAt(long earliestVersion, Feed feed) {
        return earliestVersion > 0
                && earliestVersion <= table.latestVersion()
                && !canReadChangesOf(earliestVersion - 1, feed)
                && !table.wasEmptyBefore(earliestVersion);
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

    private long firstVersion(Bound start, long latest) {
        long version = start instanceof Bound.Time at
                ? lookUp(() -> table.firstVersionAtOrAfter(at.time())).orElseThrow(() -> tooLate(at.time(), latest))
                : ((Bound.Version) start).version();
        requireShared(version);
        requireCommitted(version, latest);
        return version;
    }

    private long earliestVersion(Feed feed, long latest) {
        if (feed == Feed.FILES || startVersion > latest) {
            return Math.max(startVersion, table.earliestVersion());
        }
        // If the feed is off, this gives the latest version, which the caller then refuses with FEED_OFF.
        return table.feedStart(startVersion).orElse(latest);
    }

    private boolean canReadChangesOf(long version, Feed feed) {
        try {
            return version >= table.earliestVersion()
                    && (feed == Feed.FILES || table.stateAt(version).metadata().recordsChanges());
        } catch (DeltafeedException e) {
            if (e.isPassing()) {
                throw e;
            }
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

    private void requireShared(long version) {
        if (version < startVersion) {
            throw notShared();
        }
    }

    private DeltafeedException notShared() {
        return refusal("That is before version " + startVersion + ", the first that is shared.");
    }

    private static void requireCommitted(long version, long latest) {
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
