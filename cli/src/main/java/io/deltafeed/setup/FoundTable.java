package io.deltafeed.setup;

import io.deltafeed.core.TableName;
import io.deltafeed.log.DeltaTable;
import io.deltafeed.log.ReaderFeatures;
import java.util.OptionalLong;

/** A readable table, as {@code init} will configure it. */
public record FoundTable(TableName name, String location, long version, FeedReach feed) {
    /** Which versions have the change data feed. */
    public enum FeedReach {
        ALL("change feed on"),
        /** It was off for a while, or log retention has removed the first versions. */
        RECENT("change feed on, but not back to version 0"),
        OFF("change feed off");

        private final String description;

        FeedReach(String description) {
            this.description = description;
        }

        public String description() {
            return description;
        }
    }

    static FoundTable read(TableName name, String location, DeltaTable table) {
        long version = table.latestVersion();
        var state = table.stateAt(version);
        ReaderFeatures.neededAt(version, state);
        FeedReach feed = state.metadata().recordsChanges() ? reachOf(table.feedStart(0)) : FeedReach.OFF;
        return new FoundTable(name, location, version, feed);
    }

    private static FeedReach reachOf(OptionalLong feedStart) {
        return feedStart.equals(OptionalLong.of(0)) ? FeedReach.ALL : FeedReach.RECENT;
    }
}
