package io.deltafeed.releases;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.deltafeed.core.Feed;
import io.deltafeed.core.Json;
import io.deltafeed.core.TableName;
import io.deltafeed.log.DeltaTable;
import io.deltafeed.log.DeltaTables;
import io.deltafeed.rows.EventForm;
import io.deltafeed.rows.RowOptions;
import io.deltafeed.rows.RowStream;
import io.deltafeed.rows.StreamPosition;
import io.deltafeed.rows.pairing.Spill;
import io.deltafeed.storage.LocalTables;
import io.deltafeed.testkit.Corpus;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import tools.jackson.databind.JsonNode;

/** Every event of a corpus table under every setting, in order, each with its key and the position that follows it. */
final class CorpusEvents {
    private static final String REFUSED = ", whose feed is off";

    private CorpusEvents() {}

    /** The releases were recorded below their check of the feed, so they have events for versions that no sink was given. */
    static List<String> withoutRefused(List<String> released, List<String> now) {
        Iterator<String> headings =
                now.stream().filter(line -> line.startsWith("#")).iterator();
        List<String> kept = new ArrayList<>();
        boolean isRefused = false;
        for (String line : released) {
            if (line.startsWith("#")) {
                isRefused = headings.next().endsWith(REFUSED);
                kept.add(isRefused ? line + REFUSED : line);
            } else if (!isRefused) {
                kept.add(line);
            }
        }
        return kept;
    }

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
            DeltaTable table = tables.open(LocalTables.at(Corpus.unpack(name, folder)));
            for (EventForm.Format format : List.of(EventForm.Format.JSON, EventForm.Format.CONNECT_JSON)) {
                for (Feed feed : List.of(Feed.CHANGES, Feed.FILES)) {
                    for (List<String> keyedBy : keys.isEmpty() ? List.of(keys) : List.of(List.<String>of(), keys)) {
                        lines.add("# %s, feed %s, keys %s".formatted(format, feed, keyedBy));
                        RowOptions rows = RowOptions.of(new TableName("lake", "default", name))
                                .withFeed(feed)
                                .withKeys(keyedBy)
                                .withForm(firstDefaults(format))
                                .withSpill(new Spill(1 << 20, folder))
                                .withClock(InstantSource.fixed(Instant.EPOCH));
                        addHistory(table, rows, lines);
                    }
                }
            }
        }
        return lines;
    }

    /** The first releases cut timestamps and dropped NaN by default. These settings still give their events. */
    private static EventForm firstDefaults(EventForm.Format format) {
        return format == EventForm.Format.JSON
                ? EventForm.of(format)
                : new EventForm(
                        format,
                        EventForm.Envelope.DEBEZIUM,
                        EventForm.TimestampForm.MILLIS,
                        EventForm.Nested.NATIVE,
                        EventForm.Nan.NULL,
                        false);
    }

    private static void addHistory(DeltaTable table, RowOptions rows, List<String> lines) {
        long latest = table.latestVersion();
        table.commits(table.earliestVersion(), latest).forEach(commit -> {
            boolean isRefused = rows.feed() == Feed.CHANGES
                    && !table.stateAt(commit.version()).metadata().recordsChanges();
            lines.add("## version " + commit.version() + (isRefused ? REFUSED : ""));
            if (!isRefused) {
                add(
                        RowStream.open(table, rows, StreamPosition.before(table, commit.version()), commit.version()),
                        lines);
            }
        });
        lines.add("## snapshot "
                + Json.MAPPER.writeValueAsString(table.snapshot(latest).pin()));
        add(RowStream.open(table, rows, StreamPosition.snapshotOf(table, latest), latest), lines);
    }

    private static void add(RowStream version, List<String> lines) {
        version.events()
                .forEach(event -> lines.add(String.join(
                        "\t",
                        event.key() == null ? "" : new String(event.key(), UTF_8),
                        new String(event.value(), UTF_8),
                        event.endsKey() ? "tombstone" : "",
                        Json.MAPPER.writeValueAsString(event.next()))));
    }
}
