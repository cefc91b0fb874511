package io.deltafeed.changes;

import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Feed;
import io.deltafeed.core.LineFormat;
import io.deltafeed.lines.ShareTerms;
import io.deltafeed.log.Bound;
import io.deltafeed.log.DeltaTable;
import io.deltafeed.log.VersionFinder;
import io.deltafeed.policy.FileFilter;
import io.deltafeed.policy.PolicyConfig;
import java.util.function.LongConsumer;

/** Answers the two change queries for a table, as far as one share offers its history. */
public final class SharedHistory {
    private final DeltaTable table;
    private final VersionFinder versions;
    private final FileFilter allowed;
    private LongConsumer beforeListing = commits -> {};

    public SharedHistory(DeltaTable table, long startVersion, PolicyConfig policy) {
        this.table = table;
        this.versions = new VersionFinder(table, startVersion);
        this.allowed = new FileFilter(policy, table);
    }

    /** Refuses a table without {@code historyShared}. Its ranges hold only the files that its policy allows. */
    public static SharedHistory of(ShareTerms config, DeltaTable table) {
        if (!config.historyShared()) {
            throw ErrorCode.INVALID_REQUEST.error(
                    "Its history is not shared, so only its latest snapshot can be read.");
        }
        return new SharedHistory(table, config.startVersion(), config.policy());
    }

    public VersionFinder versions() {
        return versions;
    }

    /** The listener is told how many commits a query lists, before it does. It refuses the query by throwing. */
    public SharedHistory beforeListing(LongConsumer listener) {
        beforeListing = listener;
        return this;
    }

    public ChangeRange changeFeed(ChangeFeedRequest request, Capabilities client) {
        long latest = versions.latestVersion();
        long start = versions.firstVersion(request.start(), latest);
        long end = versions.lastVersion(request.end(), start, latest);
        beforeListing.accept(end - start);
        boolean history = request.includeHistoricalMetadata();
        LineSelection selection =
                new LineSelection(Feed.CHANGES, LineFormat.DELTA, history, request.includeHistoricalProtocol());
        return ChangeRange.check(
                table, allowed, new ChangePlan(start, end, history ? start : latest, selection), client);
    }

    public ChangeRange dataChanges(DataChangesRequest request, Capabilities client) {
        long latest = versions.latestVersion();
        long start = versions.firstVersion(request.start(), latest);
        request.end().ifPresent(end -> VersionFinder.requireCommitted(end.version(), latest));
        long end = versions.lastVersion(request.end().map(Bound.class::cast), start, latest);
        beforeListing.accept(end - start);
        LineSelection selection =
                new LineSelection(Feed.FILES, LineFormat.DELTA, true, request.includeHistoricalProtocol());
        return ChangeRange.check(table, allowed, new ChangePlan(start, end, start, selection), client);
    }

    /** A later page of either query. Its lines start at the position, and go on past {@code maxFiles} files if the range does. */
    public ChangeRange resume(ChangePlan plan, LinePosition position, long maxFiles) {
        versions.requireShared(plan.startVersion());
        beforeListing.accept(plan.endVersion() - position.version());
        return ChangeRange.resume(table, allowed, plan, position, maxFiles);
    }
}
