package io.deltafeed.rows;

import io.deltafeed.core.Feed;
import io.deltafeed.core.Sequence;
import io.deltafeed.core.TableName;
import io.deltafeed.log.Anchor;
import io.deltafeed.log.DeltaTable;
import io.deltafeed.log.DeltaTables;
import io.deltafeed.log.SnapshotPin;
import io.deltafeed.rows.pairing.Spill;
import io.deltafeed.storage.LocalTables;
import io.deltafeed.storage.TableFiles;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** One way to read a table's events, with the defaults of most tests. */
record Reading(
        DeltaTable table,
        Feed feed,
        List<String> keys,
        List<String> columns,
        long memoryBytes,
        DuplicateKeys duplicates) {
    static final long NOW = 1_800_000_000_000L;
    private static final DeltaTables TABLES = new DeltaTables();

    static Reading of(Path table) {
        return of(LocalTables.at(table));
    }

    static Reading of(TableFiles files) {
        return new Reading(TABLES.open(files), Feed.CHANGES, List.of(), List.of(), 1 << 20, DuplicateKeys.STOP);
    }

    static JsonNode json(String text) {
        return JsonMapper.shared().readTree(text);
    }

    static JsonNode json(byte[] text) {
        return JsonMapper.shared().readTree(text);
    }

    Reading withFeed(Feed other) {
        return new Reading(table, other, keys, columns, memoryBytes, duplicates);
    }

    Reading withKeys(String... names) {
        return new Reading(table, feed, List.of(names), columns, memoryBytes, duplicates);
    }

    Reading withColumns(String... names) {
        return new Reading(table, feed, keys, List.of(names), memoryBytes, duplicates);
    }

    Reading withMemory(long bytes) {
        return new Reading(table, feed, keys, columns, bytes, duplicates);
    }

    Reading allowingDuplicates() {
        return new Reading(table, feed, keys, columns, memoryBytes, DuplicateKeys.ALLOW);
    }

    /** The events of one version or snapshot, from any place in it. */
    interface Version {
        Sequence<RowEvent> from(RowPosition position);
    }

    Version version(long version) {
        return read(version, null);
    }

    Version snapshot() {
        return read(table.latestVersion(), table.snapshot(table.latestVersion()).pin());
    }

    List<JsonNode> snapshotRows() {
        return snapshotRows(table.latestVersion());
    }

    List<JsonNode> snapshotRows(long version) {
        return read(version, table.snapshot(version).pin())
                .from(RowPosition.START)
                .map(event -> json(event.value()).get("after"))
                .toList();
    }

    List<RowEvent> events(long version) {
        return version(version).from(RowPosition.START).toList();
    }

    List<JsonNode> values(long version) {
        return events(version).stream().map(event -> json(event.value())).toList();
    }

    private Version read(long version, SnapshotPin snapshot) {
        RowOptions options = RowOptions.of(new TableName("s", "d", "t"))
                .withFeed(feed)
                .withKeys(keys)
                .withColumns(columns)
                .withDuplicateKeys(duplicates)
                .withSpill(new Spill(memoryBytes, Path.of(System.getProperty("java.io.tmpdir"))))
                .withClock(InstantSource.fixed(Instant.ofEpochMilli(NOW)));
        return position -> RowStream.open(
                        table, options, new StreamPosition(Anchor.at(table, version), position, snapshot), version)
                .events();
    }
}
