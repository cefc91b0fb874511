package io.deltafeed.rows;

import io.deltafeed.config.RowsConfig;
import io.deltafeed.core.Feed;
import io.deltafeed.core.TableName;
import io.deltafeed.log.DeltaTable;
import io.deltafeed.rows.encode.RowFormat;
import io.deltafeed.rows.encode.json.JsonFormat;
import io.deltafeed.rows.pairing.Spill;
import io.deltafeed.rows.plan.VersionPlanner;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.List;

/**
 * Which events a table's rows become.
 *
 * @param table the name that events give as their source
 * @param keys empty for events without a key
 * @param columns empty for all of them
 * @param clock gives each event its {@code ts_ms}
 */
public record RowOptions(
        TableName table,
        Feed feed,
        List<String> keys,
        List<String> columns,
        RowsConfig.Format format,
        Spill spill,
        InstantSource clock) {
    private static final long SORT_BYTES = 64 << 20;

    public RowOptions {
        keys = List.copyOf(keys);
        columns = List.copyOf(columns);
    }

    /** The change feed with all columns, as plain JSON without keys. Large sorts spill to {@code java.io.tmpdir}. */
    public static RowOptions of(TableName table) {
        Spill spill = new Spill(SORT_BYTES, Path.of(System.getProperty("java.io.tmpdir")));
        return new RowOptions(
                table, Feed.CHANGES, List.of(), List.of(), RowsConfig.Format.JSON, spill, InstantSource.system());
    }

    /** With the keys, columns and format of a configuration. */
    public RowOptions with(RowsConfig config) {
        return new RowOptions(table, feed, config.keys(), config.columns(), config.format(), spill, clock);
    }

    public RowOptions withFeed(Feed changed) {
        return new RowOptions(table, changed, keys, columns, format, spill, clock);
    }

    public RowOptions withKeys(List<String> changed) {
        return new RowOptions(table, feed, changed, columns, format, spill, clock);
    }

    RowFormat rowFormat() {
        return switch (format) {
            case JSON -> JsonFormat.plain(table);
            case CONNECT_JSON -> JsonFormat.connect(table);
        };
    }

    VersionPlanner plannerFor(DeltaTable deltaLog) {
        return new VersionPlanner(
                deltaLog, table, feed, keys, columns, rowFormat().keysCarryTypes());
    }
}
