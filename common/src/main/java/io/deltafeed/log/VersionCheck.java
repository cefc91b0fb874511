package io.deltafeed.log;

import io.deltafeed.actions.TableState;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Feed;
import java.util.OptionalLong;

/** Refuses a version whose files a reader of that feed would take for something that they are not. */
public record VersionCheck(DeltaTable table, Feed feed, FeedRemedy remedy) {

    /** What the reader can do about a version at which the change feed is off. */
    @FunctionalInterface
    public interface FeedRemedy {
        FeedRemedy NONE = (offVersion, onFrom) -> "";

        /** Gives the rest of the message. {@code onFrom} is the version since which the feed has been on, if it is on now. */
        String at(long offVersion, OptionalLong onFrom);
    }

    /** Fails with {@code UNKNOWN_READER_FEATURE} or {@code FEED_OFF}. */
    public void require(long version, TableState state) {
        ReaderFeatures.neededAt(version, state);
        // Without the feed on, a version's files would pass for changes of rows that it only copied.
        if (feed == Feed.CHANGES && !state.metadata().recordsChanges()) {
            OptionalLong onFrom = feedStartAfter(version);
            throw ErrorCode.FEED_OFF
                    .error("The change data feed (delta.enableChangeDataFeed) is off at version " + version + "."
                            + (onFrom.isPresent() ? " It is on from version " + onFrom.getAsLong() + "." : ""))
                    .withRemedy(remedy.at(version, onFrom));
        }
    }

    private OptionalLong feedStartAfter(long offVersion) {
        try {
            // This spares a walk through the whole log of a table that has never had the feed.
            return table.stateAt(table.latestVersion()).metadata().recordsChanges()
                    ? table.feedStart(offVersion)
                    : OptionalLong.empty();
        } catch (DeltafeedException e) {
            e.throwIfTransient();
            // Damage further on must not hide why this version is refused.
            return OptionalLong.empty();
        }
    }
}
