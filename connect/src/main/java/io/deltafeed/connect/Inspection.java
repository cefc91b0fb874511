package io.deltafeed.connect;

import io.deltafeed.catalog.Inquiry;
import io.deltafeed.catalog.Inventory;
import io.deltafeed.catalog.InventoryWatch;
import io.deltafeed.catalog.Lake;
import io.deltafeed.catalog.Notice;
import io.deltafeed.catalog.Whereabouts;
import io.deltafeed.config.TableConfig;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Feed;
import io.deltafeed.core.Json;
import io.deltafeed.log.DeltaTable;
import io.deltafeed.log.Start;
import io.deltafeed.log.VersionCheck;
import io.deltafeed.policy.Policy;
import io.deltafeed.rows.RowOptions;
import io.deltafeed.rows.RowSchemas;
import io.deltafeed.rows.StreamPosition;
import java.time.Clock;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.connect.errors.ConnectException;

/** A short look at a connector's tables, outside any task. It shares nothing with the tasks, and leaves nothing behind. */
final class Inspection implements AutoCloseable {
    private static final long MEMORY_BYTES = 16 << 20;
    private static final Duration LONGEST_LISTING = Duration.ofSeconds(20);

    private final Settings settings;
    private final Lake lake = SharedLake.newLake(MEMORY_BYTES);
    private final InventoryWatch watch = lake.watch(Clock.systemUTC(), inventory -> {});

    Inspection(Settings settings) {
        this.settings = settings;
        watch.follow(settings.config());
    }

    /** Those that have been found within a limited time. */
    List<String> tableNames() {
        return inventory().config().tables().stream()
                .map(table -> table.name().table())
                .toList();
    }

    /**
     * The mistakes that only storage shows, by property. Of many tables only the topics are tried, since one that cannot be
     * read must not keep the others from starting. A transient fault is no mistake.
     */
    Map<String, String> mistakes(Map<String, String> given) {
        Inventory inventory = inventory();
        Map<String, String> mistakes = new HashMap<>();
        if (inventory.config().tables().isEmpty()) {
            inventory.notices().stream()
                    .filter(notice -> notice.kind() == Notice.Kind.FAILED)
                    .forEach(failed -> mistakes.put(Property.DISCOVER_LOCATION, failed.text()));
        }
        for (TableConfig table : inventory.config().tables()) {
            try {
                settings.topics().requireUsable(settings.optionsOf(table));
                if (!settings.discovers()) {
                    tryStartOrEnd(table, inventory.logOf(table));
                }
            } catch (DeltafeedException e) {
                if (!e.isPassing()) {
                    mistakes.putIfAbsent(propertyAt(e, given), describe(table, e));
                }
            }
        }
        return mistakes;
    }

    /** Fails unless the partition is that of a table which could go on from that offset. */
    void requireUsable(Map<String, ?> partition, Map<String, ?> offset) {
        Inventory inventory = inventory();
        List<TableConfig> tables = inventory.config().tables();
        TableConfig table = tables.stream()
                .filter(found -> partitionOf(found).equals(partition))
                .findFirst()
                .orElseThrow(() -> new ConnectException("The connector has no table with that partition."
                        + tables.stream()
                                .findFirst()
                                .map(any ->
                                        " One that it has is " + Json.MAPPER.writeValueAsString(partitionOf(any)) + ".")
                                .orElse("")
                        + inventory
                                .whyMissing()
                                .map(notice -> " " + notice.text())
                                .orElse("")));
        try {
            tryFrom(table, inventory.logOf(table), Offset.Stored.parseTyped(offset));
        } catch (DeltafeedException e) {
            throw new ConnectException(describe(table, e));
        }
    }

    @Override
    public void close() {
        lake.close();
    }

    private Inventory inventory() {
        return watch.afterFirstLook(LONGEST_LISTING);
    }

    private Map<String, String> partitionOf(TableConfig table) {
        return settings.topics().partitionOf(table.name().table());
    }

    /** The properties may be those of a connector that is long past its start, so it is enough if they suit the table now. */
    private void tryStartOrEnd(TableConfig table, DeltaTable log) {
        try {
            tryFrom(table, log, Offset.Stored.parse(Map.of()));
        } catch (DeltafeedException atStart) {
            if (atStart.isPassing() || atStart.code() == ErrorCode.INVALID_REQUEST) {
                throw atStart;
            }
            tryFrom(table, log, new Offset.Stored(Optional.of(Start.SNAPSHOT), Optional.empty()));
            if (atStart.code() == ErrorCode.FEED_OFF) {
                ask(
                        table,
                        log,
                        () -> new VersionCheck(log, Feed.CHANGES, VersionCheck.FeedRemedy.NONE)
                                .require(log.latestVersion(), log.stateAt(log.latestVersion())));
            }
        }
    }

    /** Plans the first version from there. */
    private void tryFrom(TableConfig table, DeltaTable log, Offset.Stored offset) {
        RowOptions options = settings.optionsOf(table);
        ask(table, log, () -> {
            StreamPosition position = offset.positionIn(
                    log,
                    options,
                    settings.topics().of(table.name().table()),
                    table.publish().orElseThrow()::from);
            RowSchemas.check(log, options, position, Math.min(position.nextVersion(), log.latestVersion()));
        });
    }

    /** It does not wait for a store that has gone silent. */
    private static void ask(TableConfig table, DeltaTable log, Runnable check) {
        new Inquiry<>(log, () -> {
                    check.run();
                    return true;
                })
                .answerOr(failure -> {
                    throw Whereabouts.addTo(Policy.redact(table.policy(), failure), log);
                });
    }

    private static String describe(TableConfig table, DeltafeedException failure) {
        String remedy = failure.code() == ErrorCode.FEED_OFF ? "Set feed=auto, or turn the feed on." : "";
        return table.name().table() + ": " + failure.code() + ": "
                + failure.withRemedy(remedy).getMessage();
    }

    private static String propertyAt(DeltafeedException failure, Map<String, String> given) {
        return switch (failure.code()) {
            case KEY_COLUMN_MISSING -> "keys";
            case FEED_OFF -> "feed";
            case INVALID_REQUEST -> "from";
            case SCHEMA_REFUSED -> "envelope";
            case TOPIC_UNUSABLE -> given.containsKey(Property.TOPIC) ? Property.TOPIC : Property.TOPIC_PREFIX;
            case CATALOG_DENIED -> given.containsKey("unityCatalog.url") ? "unityCatalog.url" : Property.LOCATION;
            case POLICY_MISMATCH -> ruleAt(failure, given);
            default -> Property.LOCATION;
        };
    }

    /** The rule that names the column which the failure quotes, or else any rule. */
    private static String ruleAt(DeltafeedException failure, Map<String, String> given) {
        String column = failure.getMessage().replaceFirst("(?s)[^']*'([^']*)'.*", "$1");
        return given.keySet().stream()
                .filter(name -> name.startsWith("policy.") && !name.equals("policy.hashKey"))
                .max(Comparator.comparing(name -> name.endsWith("." + column)
                        || given.getOrDefault(name, "").contains(column)))
                .orElse(Property.LOCATION);
    }
}
