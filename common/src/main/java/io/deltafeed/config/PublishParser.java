package io.deltafeed.config;

import io.deltafeed.config.PublishConfig.Recover;
import io.deltafeed.config.PublishConfig.Urls;
import io.deltafeed.config.TopicConfigParser.Holds;
import io.deltafeed.core.Feed;
import io.deltafeed.core.LineFormat;
import io.deltafeed.core.TableName;
import io.deltafeed.core.Timestamps;
import io.deltafeed.log.Bound;
import io.deltafeed.log.Start;
import io.deltafeed.policy.PolicyConfig;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Reads each table's {@code publish}. */
final class PublishParser {
    static final String TOPIC_RULE = "ASCII letters, digits, dots, hyphens and underscores";
    static final int MAX_PARTITIONS = 10_000;

    private final PublisherConfig publisher;
    private final boolean hasSigningKey;
    private final boolean hasRegistry;
    private final TopicUses uses;

    /** What the table's own settings say to those under {@code publish}. */
    record Table(
            TableName name,
            Stage stage,
            boolean isLocal,
            boolean isFromShare,
            long startVersion,
            List<String> keys,
            PolicyConfig policy) {}

    /** How much is known of a table when its settings are read. */
    enum Stage {
        /** The file says all. */
        DECLARED,
        /** Its catalog may yet give it keys. */
        AWAITING_KEYS,
        /** It has been found, after the file was read. */
        FOUND;

        boolean isOfTheFile() {
            return this == DECLARED || this == AWAITING_KEYS;
        }
    }

    PublishParser(PublisherConfig publisher, boolean hasSigningKey, boolean hasRegistry) {
        this.hasRegistry = hasRegistry;
        this.publisher = publisher;
        this.hasSigningKey = hasSigningKey;
        this.uses = new TopicUses(publisher);
    }

    PublishConfig publish(Setting setting, Table table) {
        Section publish = setting.switchedSection(Keys.PUBLISH);
        boolean lines = lines(publish, table);
        Urls urls = publish.get("urls").choice(Urls.SIGNED);
        if (lines && urls == Urls.SIGNED && table.isLocal() && !hasSigningKey) {
            throw setting.error("signs URLs of a local table, which the query service can check only with the same"
                    + " key. Set 'signingKey' at the top, or 'urls: location' here");
        }
        String defaultTopic = publisher.name() + "." + table.name();
        // Without lines the topic is never created, so its name need not suit Kafka.
        String topic = lines
                ? topic(publish.get("topic"), defaultTopic, "lines", table)
                : publish.get("topic").text(defaultTopic);
        Map<String, String> topicConfig = TopicConfigParser.parse(publish.get("topicConfig"), Holds.LINES);
        if (lines) {
            uses.agreeOn(publish.get("topicConfig"), topic, topicConfig, table);
        }
        Optional<RowsConfig> rows = publish.get("rows").isOn()
                ? Optional.of(rows(publish.get("rows"), defaultTopic + ".rows", table))
                : Optional.empty();
        return new PublishConfig(
                topic,
                publish.get("partitions").integer(1, MAX_PARTITIONS, 1),
                topicConfig,
                publish.get("format").choice(LineFormat.DELTA),
                publish.get("feed").choice(Feed.CHANGES),
                from(publish.get("from"), table),
                urls,
                rows,
                lines,
                recover(publish.get("recover"), rows, table),
                publish.get("paused").flag(false));
    }

    private static boolean lines(Section publish, Table table) {
        PolicyConfig policy = table.policy();
        Setting setting = publish.get("lines");
        Setting rows = publish.get("rows");
        // Lines would reveal the columns that the rows leave out.
        boolean leavesOutColumns = rows.isMapping()
                && !rows.section(Keys.ROWS).get("columns").columnNames().isEmpty();
        boolean lines = setting.flag(!policy.hasRules() && !leavesOutColumns && !table.isFromShare());
        if (lines && table.isFromShare()) {
            throw setting.error("cannot be published for " + table.name()
                    + ", which comes from a share: they would hand on the provider's"
                    + " signed URLs, which expire. Remove it, and publish 'rows'");
        } else if (lines && policy.hidesColumns()) {
            throw setting.error(
                    "would give out what the policy hides, since lines name whole files and carry statistics of every column. Remove it");
        } else if (!lines && !rows.isOn()) {
            throw setting.error((setting.hasValue()
                            ? "is false"
                            : "is false for a table " + (table.isFromShare() ? "from a share" : "with a policy"))
                    + ", and there is no 'rows', so nothing would be published. Add 'rows: {}' under 'publish'");
        }
        return lines;
    }

    private static Recover recover(Setting setting, Optional<RowsConfig> rows, Table table) {
        Recover recover = setting.choice(Recover.STOP);
        boolean mayHaveKeys = rows.filter(given -> !given.keys().isEmpty() || table.stage() == Stage.AWAITING_KEYS)
                .isPresent();
        if (recover == Recover.SNAPSHOT && !mayHaveKeys) {
            throw setting.error("needs 'rows' with 'keys': without keys, a snapshot cannot make up for lost changes");
        }
        return recover;
    }

    private static Start from(Setting setting, Table table) {
        Start from = Start.parse(setting.text("earliest"))
                .orElseThrow(() -> setting.error(
                        "must be earliest, latest, snapshot, a version, or a time such as " + Timestamps.EXAMPLE));
        if (from instanceof Bound.Version given && given.version() < table.startVersion()) {
            throw setting.error("is below the table's 'startVersion', " + table.startVersion());
        }
        return from;
    }

    private RowsConfig rows(Setting setting, String defaultTopic, Table table) {
        Section rows = setting.switchedSection(Keys.ROWS);
        String topic = topic(rows.get("topic"), defaultTopic, "rows", table);
        Optional<String> progress =
                rows.get("progressTopic").optional(name -> topic(name, "", "progress records", table));
        Optional<String> rejects = rows.get("rejectsTopic").optional(name -> topic(name, "", "rejects", table));
        RowsConfig parsed = RowsParser.parse(rows, new RowsParser.Topics(topic, progress, rejects), table, hasRegistry);
        uses.agreeOn(rows.get("topicConfig"), topic, parsed.topicConfig(), table);
        return parsed;
    }

    private String topic(Setting setting, String fallback, String contents, Table table) {
        String topic = setting.text(fallback);
        if (!PublishConfig.isTopicName(topic)) {
            throw setting.error((setting.hasValue()
                            ? "is no Kafka topic name"
                            : "must be set, since " + topic + " is no Kafka topic name")
                    + ". Use at most 249 " + TOPIC_RULE);
        }
        uses.claim(setting, topic, contents, table);
        return topic;
    }
}
