package io.deltafeed.setup;

import io.deltafeed.actions.AddFile;
import io.deltafeed.actions.Metadata;
import io.deltafeed.actions.TableState;
import io.deltafeed.config.PublishConfig;
import io.deltafeed.config.RowsConfig;
import io.deltafeed.config.TableConfig;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.Feed;
import io.deltafeed.core.LineFormat;
import io.deltafeed.log.DeltaTable;
import io.deltafeed.log.ReaderFeatures;
import io.deltafeed.rows.TableRows;
import io.deltafeed.storage.Location;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedSet;

/** Tries one table as the services will use it: its log, its change feed, its key columns and a signed URL. */
final class TableCheck {
    private final TableConfig config;
    private final DeltaTable table;
    private final UrlCheck urls;
    private final List<Finding> findings = new ArrayList<>();

    private TableCheck(TableConfig config, DeltaTable table, UrlCheck urls) {
        this.config = config;
        this.table = table;
        this.urls = urls;
    }

    static List<Finding> run(TableConfig config, DeltaTable table, UrlCheck urls) {
        TableCheck check = new TableCheck(config, table, urls);
        try {
            check.tryAll();
        } catch (DeltafeedException e) {
            check.findings.add(Finding.fail(config.name(), e));
        }
        return check.findings;
    }

    private void tryAll() {
        long version = table.latestVersion();
        TableState state = table.stateAt(version);
        SortedSet<String> features = ReaderFeatures.neededAt(version, state);
        findings.add(Finding.ok(
                config.name(),
                "version " + version + history()
                        + (features.isEmpty()
                                ? ""
                                : "; clients need delta format with " + String.join(", ", features))));
        if (config.startVersion() > version + 1) {
            findings.add(Finding.warn(
                    config.name(),
                    "Nothing is shared until it reaches its 'startVersion', " + config.startVersion() + "."));
        }
        tryFeed(state.metadata());
        config.publish().ifPresent(publish -> tryPublishing(publish, state.metadata(), features));
        if (config.accessModes().contains(TableConfig.AccessMode.URL)) {
            AddFile file = table.snapshot(version).files().first();
            findings.add(
                    file == null
                            ? Finding.ok(config.name(), "no data file yet, so no signed URL was tried")
                            : urls.fetch(config, table.files(), file));
        }
    }

    private String history() {
        return config.historyShared()
                ? ", history from version " + Math.max(table.earliestVersion(), config.startVersion())
                : ", history not shared";
    }

    private void tryFeed(Metadata metadata) {
        boolean published = config.publish()
                .filter(publish -> publish.feed() == Feed.CHANGES)
                .isPresent();
        if (metadata.recordsChanges()) {
            findings.add(Finding.ok(config.name(), "change data feed on"));
        } else if (published) {
            findings.add(Finding.fail(
                    config.name(),
                    "The change data feed is off. Set 'feed: files' under 'publish', or turn it on: " + turnFeedOn()));
        } else if (config.historyShared()) {
            findings.add(Finding.warn(
                    config.name(), "The change data feed is off, so /changes is refused. Turn it on: " + turnFeedOn()));
        }
    }

    private String turnFeedOn() {
        Location root = table.files().root();
        String place = root.isLocal() ? "/" + root.path() : config.location();
        return "ALTER TABLE delta.`" + place.replace("`", "``")
                + "` SET TBLPROPERTIES (delta.enableChangeDataFeed = true)";
    }

    private void tryPublishing(PublishConfig publish, Metadata metadata, SortedSet<String> features) {
        if (publish.format() == LineFormat.PARQUET && !features.isEmpty()) {
            findings.add(Finding.fail(
                    config.name(),
                    "Parquet format cannot carry " + String.join(", ", features)
                            + ". Set 'format: delta' under 'publish'."));
        }
        publish.rows().ifPresent(rows -> findings.add(tryRows(rows, metadata)));
    }

    private Finding tryRows(RowsConfig rows, Metadata metadata) {
        try {
            List<String> absent = TableRows.check(config.name(), rows, metadata);
            return absent.isEmpty()
                    ? Finding.ok(
                            config.name(),
                            rows.keys().isEmpty()
                                    ? "row events without a key"
                                    : "row events keyed by " + String.join(", ", rows.keys()))
                    : Finding.warn(
                            config.name(),
                            "It has no column " + String.join(", ", absent) + ". Correct 'columns' under 'rows'.");
        } catch (DeltafeedException e) {
            return Finding.fail(config.name(), e);
        }
    }
}
