package io.deltafeed.setup;

import io.deltafeed.actions.Metadata;
import io.deltafeed.catalog.TableEntry;
import io.deltafeed.config.CatalogName;
import io.deltafeed.core.TableName;
import io.deltafeed.log.DeltaTable;
import io.deltafeed.log.ReaderFeatures;
import io.deltafeed.schema.ColumnNames;
import io.deltafeed.schema.Field;
import io.deltafeed.schema.RowIds;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Function;

/** A readable table, as {@code init} will configure it. It has row ids if it tracks its rows. */
public record FoundTable(
        TableName name, TableEntry entry, long version, FeedReach feed, List<String> columns, boolean hasRowIds) {
    /** Which versions have the change data feed. */
    public enum FeedReach {
        ALL("change feed on"),
        /** It was off for a while, or log retention has removed the first versions. */
        RECENT("change feed on, but not back to version 0"),
        OFF("change feed off"),
        /** The table is in a share, where finding out since when would mean listing all of its history. */
        NOW("change feed on"),
        /** The table is in a share that gives only its latest version. */
        NO_HISTORY("history not shared");

        private final String description;

        FeedReach(String description) {
            this.description = description;
        }

        public String description() {
            return description;
        }
    }

    /** The wanted keys if it has them all, or else its primary key, or else its row ids where it has no change feed, or else none. */
    public List<String> keys(List<String> wanted) {
        if (!wanted.isEmpty()
                && wanted.stream()
                        .allMatch(key -> ColumnNames.meantBy(key, columns, Function.identity())
                                                .size()
                                        == 1
                                || (hasRowIds && RowIds.isNamed(key)))) {
            return wanted;
        } else if (!entry.primaryKey().isEmpty()) {
            return entry.primaryKey();
        }
        return hasRowIds && feed == FeedReach.OFF ? List.of(RowIds.COLUMN) : List.of();
    }

    public String location() {
        return entry.location();
    }

    /** The folder or the catalog's schema that it is in. */
    String parent() {
        return location()
                .substring(0, Math.max(1, location().length() - entry.name().length() - 1));
    }

    FoundTable withName(TableName other) {
        return new FoundTable(other, entry, version, feed, columns, hasRowIds);
    }

    static FoundTable read(TableName name, TableEntry entry, DeltaTable table) {
        long version = table.latestVersion();
        var state = table.stateAt(version);
        ReaderFeatures.neededAt(version, state);
        FeedReach feed = CatalogName.isOf(CatalogName.Kind.SHARE, entry.location())
                ? reachInShare(table, version, state.metadata())
                : state.metadata().recordsChanges() ? reachOf(table.feedStart(0)) : FeedReach.OFF;
        List<String> columns =
                state.metadata().schema().fields().stream().map(Field::name).toList();
        return new FoundTable(
                name, entry, version, feed, columns, state.metadata().rowIdColumn() != null);
    }

    private static FeedReach reachInShare(DeltaTable table, long version, Metadata metadata) {
        if (ShareCheck.whyNoChanges(table, version).isPresent()) {
            return FeedReach.NO_HISTORY;
        }
        return metadata.recordsChanges() ? FeedReach.NOW : FeedReach.OFF;
    }

    private static FeedReach reachOf(OptionalLong feedStart) {
        return feedStart.equals(OptionalLong.of(0)) ? FeedReach.ALL : FeedReach.RECENT;
    }
}
