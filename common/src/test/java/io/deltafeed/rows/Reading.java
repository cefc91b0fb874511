package io.deltafeed.rows;

import io.deltafeed.config.EventForm;
import io.deltafeed.config.RowsConfig;
import io.deltafeed.core.Feed;
import io.deltafeed.core.TableName;
import io.deltafeed.log.DeltaTable;
import io.deltafeed.log.DeltaTables;
import io.deltafeed.rows.pairing.Spill;
import io.deltafeed.storage.Stores;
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
        RowsConfig.DuplicateKeys duplicates) {
    static final long NOW = 1_800_000_000_000L;
    private static final DeltaTables TABLES = new DeltaTables();

    static Reading of(Path table) {
        return of(Stores.local(table));
    }

    static Reading of(TableFiles files) {
        return new Reading(
                TABLES.open(files), Feed.CHANGES, List.of(), List.of(), 1 << 20, RowsConfig.DuplicateKeys.STOP);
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
        return new Reading(table, feed, keys, columns, memoryBytes, RowsConfig.DuplicateKeys.ALLOW);
    }

    VersionRows version(long version) {
        return rows().of(table.commit(version), table.stateAt(version));
    }

    VersionRows snapshot() {
        return rows().of(table.snapshot(table.latestVersion()));
    }

    List<JsonNode> snapshotRows() {
        return snapshotRows(table.latestVersion());
    }

    List<JsonNode> snapshotRows(long version) {
        return rows().of(table.snapshot(version))
                .from(RowPosition.START, () -> false)
                .map(event -> json(event.value()).get("after"))
                .toList();
    }

    List<RowEvent> events(long version) {
        return version(version).from(RowPosition.START, () -> false).toList();
    }

    List<JsonNode> values(long version) {
        return events(version).stream().map(event -> json(event.value())).toList();
    }

    private TableRows rows() {
        return new TableRows(
                table,
                new TableName("s", "d", "t"),
                feed,
                new RowsConfig("rows", 1, keys, columns, EventForm.of(RowsConfig.Format.JSON), duplicates, true),
                new Spill(memoryBytes, Path.of(System.getProperty("java.io.tmpdir"))),
                InstantSource.fixed(Instant.ofEpochMilli(NOW)));
    }
}
