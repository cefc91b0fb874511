package io.deltafeed.setup;

import io.deltafeed.actions.AddFile;
import io.deltafeed.actions.Metadata;
import io.deltafeed.actions.TableState;
import io.deltafeed.catalog.Whereabouts;
import io.deltafeed.config.CatalogName;
import io.deltafeed.config.PublishConfig;
import io.deltafeed.config.TableConfig;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Feed;
import io.deltafeed.core.LineFormat;
import io.deltafeed.log.DeltaTable;
import io.deltafeed.log.ReaderFeatures;
import io.deltafeed.policy.FileFilter;
import io.deltafeed.policy.Policy;
import io.deltafeed.publisher.rows.RowWarnings;
import io.deltafeed.publisher.table.PublishedTable;
import io.deltafeed.registry.SchemaIds;
import io.deltafeed.registry.SchemaRegistry;
import io.deltafeed.rows.RowOptions;
import io.deltafeed.rows.RowSchemas;
import io.deltafeed.storage.Location;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedSet;

/** Tries one table as the services will use it: its log, its change feed, its policy, its row events and a signed URL. */
final class TableCheck {
    private final TableConfig config;
    private final DeltaTable table;
    private final UrlCheck urls;
    private final Optional<SchemaRegistry> registry;
    private final List<Finding> findings = new ArrayList<>();

    private TableCheck(TableConfig config, DeltaTable table, UrlCheck urls, Optional<SchemaRegistry> registry) {
        this.registry = registry;
        this.config = config;
        this.table = table;
        this.urls = urls;
    }

    static List<Finding> run(TableConfig config, DeltaTable table, UrlCheck urls, Optional<SchemaRegistry> registry) {
        TableCheck check = new TableCheck(config, table, urls, registry);
        try {
            check.tryAll();
        } catch (DeltafeedException e) {
            check.findings.add(
                    Finding.fail(config.name(), Whereabouts.addTo(Policy.redact(config.policy(), e), table)));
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
                        + (features.isEmpty() || config.isFromShare()
                                ? ""
                                : "; clients need delta format with " + String.join(", ", features))));
        if (config.startVersion() > version + 1) {
            findings.add(Finding.warn(
                    config.name(),
                    "Nothing is shared until it reaches its 'startVersion', " + config.startVersion() + "."));
        }
        if (config.isFromShare()) {
            ShareCheck.tryTable(config, table, version, findings::add);
        }
        tryFeed(state.metadata());
        if (config.policy().hasRules()) {
            tryPolicy(version, state.metadata());
        }
        if (config.served() && config.accessModes().contains(TableConfig.AccessMode.ROWS)) {
            tryRowsOverHttp(version);
        }
        config.publish().ifPresent(publish -> tryPublishing(publish, version, features));
        if (config.served() && config.accessModes().contains(TableConfig.AccessMode.URL)) {
            AddFile file = table.snapshot(version)
                    .files()
                    .filter(new FileFilter(config.policy(), table).at(version, state.metadata()))
                    .first();
            findings.add(
                    file == null
                            ? Finding.ok(config.name(), "no data file yet, so no signed URL was tried")
                            : urls.fetch(config, table.files(), file));
        }
    }

    private String history() {
        return config.historyShared() || config.isFromShare()
                ? ", history from version " + Math.max(table.earliestVersion(), config.startVersion())
                : ", history not shared";
    }

    private void tryFeed(Metadata metadata) {
        boolean published = config.publish()
                .filter(publish -> publish.feed() == Feed.CHANGES)
                .isPresent();
        if (metadata.recordsChanges()) {
            findings.add(config.isFromShare() ? Finding.ok(config.name(), "change data feed on") : feedStart());
        } else if (published) {
            findings.add(Finding.fail(
                    config.name(),
                    ErrorCode.FEED_OFF.error(
                            "The change data feed is off. Set 'feed: auto' under 'publish', or turn it on: "
                                    + turnFeedOn())));
        } else if (config.historyShared() && config.served() && !config.isFromShare()) {
            findings.add(Finding.warn(
                    config.name(), "The change data feed is off, so /changes is refused. Turn it on: " + turnFeedOn()));
        }
    }

    /** Only a feed that was off at the first shared version is followed through the log, since that reads every commit. */
    private Finding feedStart() {
        long first = Math.max(table.earliestVersion(), config.startVersion());
        if (first > table.latestVersion() || table.stateAt(first).metadata().recordsChanges()) {
            return Finding.ok(config.name(), "change data feed on");
        }
        long start = table.feedStart(first).orElse(first);
        return config.historyShared() && config.served()
                ? Finding.warn(
                        config.name(),
                        "The change data feed is on from version " + start
                                + ", so /changes is refused for earlier ones."
                                + " To share only the history that has it, set 'startVersion: " + start + "'.")
                : Finding.ok(config.name(), "change data feed on from version " + start);
    }

    private String turnFeedOn() {
        if (config.isFromShare()) {
            return "only the share's provider can.";
        }
        String name = CatalogName.parse(config.location())
                .map(inCatalog -> "`" + inCatalog.dotted().replace(".", "`.`") + "`")
                .orElseGet(() -> {
                    Location root = table.files().root();
                    return "delta.`" + (root.isLocal() ? "/" + root.path() : config.location()).replace("`", "``")
                            + "`";
                });
        return "ALTER TABLE " + name + " SET TBLPROPERTIES (delta.enableChangeDataFeed = true)";
    }

    private void tryPolicy(long version, Metadata metadata) {
        RowSchemas.check(
                table,
                RowOptions.of(config.name())
                        .withFeed(config.publish().map(PublishConfig::feed).orElse(Feed.FILES))
                        .withKeys(config.keys())
                        .withPolicy(config.policy()),
                version);
        if (config.publish().filter(PublishConfig::lines).isPresent()) {
            var unused = new FileFilter(config.policy(), table).at(version, metadata);
        }
        findings.add(Finding.ok(config.name(), "the policy fits its columns"));
    }

    /** A warning, since the table's other routes work all the same. */
    private void tryRowsOverHttp(long version) {
        try {
            RowSchemas.check(table, config.rowOptions(), version);
        } catch (DeltafeedException e) {
            findings.add(Finding.warn(config.name(), "/rows is refused. " + e.getMessage()));
        }
    }

    private void tryPublishing(PublishConfig publish, long version, SortedSet<String> features) {
        if (publish.lines() && publish.format() == LineFormat.PARQUET && !features.isEmpty()) {
            findings.add(Finding.fail(
                    config.name(),
                    ErrorCode.FORMAT_CANNOT_CARRY.error("Parquet format cannot carry " + String.join(", ", features)
                            + ". Set 'format: delta' under 'publish'.")));
        }
        if (publish.rows().isPresent()) {
            try {
                tryRows(new PublishedTable(config, table, registry), version);
            } catch (DeltafeedException e) {
                findings.add(Finding.fail(config.name(), e));
            }
        }
    }

    private void tryRows(PublishedTable published, long version) {
        Map<SchemaIds.Role, String> schemas = RowSchemas.avro(table, published.rowOptions(), version);
        List<String> keys = published.rows().keys();
        findings.add(Finding.ok(
                config.name(), keys.isEmpty() ? "rows without a key" : "rows keyed by " + String.join(", ", keys)));
        if (keys.isEmpty()
                && published.publish().feed() == Feed.AUTO
                && !table.stateAt(version).metadata().recordsChanges()) {
            findings.add(Finding.warn(
                    config.name(),
                    "It has neither keys nor a change feed, so a row that a commit only copies is a delete and an insert."
                            + " Give it 'keys', or turn the feed on: " + turnFeedOn()));
        }
        RowWarnings.ofColumns(published, version, version)
                .forEach(warning -> findings.add(Finding.warn(config.name(), warning)));
        schemas.forEach((role, schema) -> {
            String subject = SchemaRegistry.subjectOf(published.rows().topic(), role);
            findings.add(Finding.ok(
                    "subject " + subject,
                    registry.orElseThrow()
                            .tryOut(subject, schema)
                            .map(id -> "the registry has its schema, with id " + id)
                            .orElse("the registry answers, and the publisher will register its schema")));
        });
    }
}
