package io.deltafeed.releases;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.deltafeed.config.EventForm;
import io.deltafeed.config.RowsConfig;
import io.deltafeed.core.Feed;
import io.deltafeed.core.Json;
import io.deltafeed.core.TableName;
import io.deltafeed.log.DeltaTable;
import io.deltafeed.log.DeltaTables;
import io.deltafeed.rows.RowPosition;
import io.deltafeed.rows.TableRows;
import io.deltafeed.rows.VersionRows;
import io.deltafeed.rows.pairing.Spill;
import io.deltafeed.storage.Stores;
import io.deltafeed.testkit.Corpus;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import tools.jackson.databind.JsonNode;

/** Every event of a corpus table under every setting, in order, each with its key and the position that follows it. */
final class CorpusEvents {
    private CorpusEvents() {}

    static Path file(Path release, String table) {
        return release.resolve(table + ".events.gz");
    }

    static List<String> of(String name, Path folder) {
        List<String> keys = Corpus.answers(name)
                .get("keys")
                .valueStream()
                .map(JsonNode::asString)
                .toList();
        List<String> lines = new ArrayList<>();
        try (DeltaTables tables = new DeltaTables()) {
            DeltaTable table = tables.open(Stores.local(Corpus.unpack(name, folder)));
            for (RowsConfig.Format format : List.of(RowsConfig.Format.JSON, RowsConfig.Format.CONNECT_JSON)) {
                for (Feed feed : List.of(Feed.CHANGES, Feed.FILES)) {
                    for (List<String> keyedBy : keys.isEmpty() ? List.of(keys) : List.of(List.<String>of(), keys)) {
                        lines.add("# %s, feed %s, keys %s".formatted(format, feed, keyedBy));
                        TableRows rows = new TableRows(
                                table,
                                new TableName("lake", "default", name),
                                feed,
                                new RowsConfig(
                                        "rows",
                                        1,
                                        keyedBy,
                                        List.of(),
                                        firstDefaults(format),
                                        RowsConfig.DuplicateKeys.STOP,
                                        true),
                                new Spill(1 << 20, folder),
                                InstantSource.fixed(Instant.EPOCH));
                        addHistory(table, rows, lines);
                    }
                }
            }
        }
        return lines;
    }

    /** The first releases cut timestamps and dropped NaN by default. These settings still give their events. */
    private static EventForm firstDefaults(RowsConfig.Format format) {
        return format == RowsConfig.Format.JSON
                ? EventForm.of(format)
                : new EventForm(
                        format,
                        EventForm.Envelope.DEBEZIUM,
                        EventForm.TimestampForm.MILLIS,
                        EventForm.Nested.NATIVE,
                        EventForm.Nan.NULL,
                        false);
    }

    private static void addHistory(DeltaTable table, TableRows rows, List<String> lines) {
        long latest = table.latestVersion();
        table.commits(table.earliestVersion(), latest).forEach(commit -> {
            lines.add("## version " + commit.version());
            add(rows.of(commit, table.stateAt(commit.version())), lines);
        });
        lines.add("## snapshot "
                + Json.MAPPER.writeValueAsString(table.snapshot(latest).pin()));
        add(rows.of(table.snapshot(latest)), lines);
    }

    private static void add(VersionRows version, List<String> lines) {
        version.from(RowPosition.START, () -> false)
                .forEach(event -> lines.add(String.join(
                        "\t",
                        event.key() == null ? "" : new String(event.key(), UTF_8),
                        new String(event.value(), UTF_8),
                        event.endsKey() ? "tombstone" : "",
                        Json.MAPPER.writeValueAsString(event.next()))));
    }
}
