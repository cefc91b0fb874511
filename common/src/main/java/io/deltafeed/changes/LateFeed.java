package io.deltafeed.changes;

import io.deltafeed.actions.TableState;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.Feed;
import io.deltafeed.log.DeltaTable;
import java.util.OptionalLong;
import java.util.function.Function;

/** Finds the version from which a change feed works, for the message about an earlier one at which it is off. */
public final class LateFeed {
    private LateFeed() {}

    /** The version after {@code offVersion} from which the feed has been on ever since. Empty if it is off now. */
    private static OptionalLong startAfter(DeltaTable table, long offVersion) {
        try {
            // This spares a walk through the whole log of a table that has never had the feed.
            return table.stateAt(table.latestVersion()).metadata().recordsChanges()
                    ? table.feedStart(offVersion)
                    : OptionalLong.empty();
        } catch (DeltafeedException e) {
            if (e.isPassing()) {
                throw e;
            }
            // Damage further on must not hide why this version is refused.
            return OptionalLong.empty();
        }
    }

    /**
     * Fails with {@code FEED_OFF} if changes are wanted of a version that did not record them.
     *
     * @param remedy gives the rest of the message, from the first version that works if there is one
     */
    public static void requireOn(
            DeltaTable table,
            LineSelection selection,
            long version,
            TableState state,
            Function<OptionalLong, String> remedy) {
        if (selection.feed() == Feed.CHANGES && !state.metadata().recordsChanges()) {
            OptionalLong start = startAfter(table, version);
            String since = start.isPresent() ? "It is on from version " + start.getAsLong() + ". " : "";
            selection.requireFeedOn(version, state, (since + remedy.apply(start)).strip());
        }
    }
}
