package io.deltafeed.publisher.table;

import io.deltafeed.actions.TableState;
import io.deltafeed.catalog.Inventory;
import io.deltafeed.changes.LineSelection;
import io.deltafeed.config.Config;
import io.deltafeed.config.DiscoveryConfig;
import io.deltafeed.config.PublishConfig;
import io.deltafeed.config.RowsConfig;
import io.deltafeed.config.TableConfig;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.LineFormat;
import io.deltafeed.core.TableName;
import io.deltafeed.lines.FileIdScheme;
import io.deltafeed.lines.LineEncoder;
import io.deltafeed.log.DeltaTable;
import io.deltafeed.log.ReaderFeatures;
import io.deltafeed.log.VersionCheck;
import io.deltafeed.log.VersionFinder;
import io.deltafeed.policy.FileFilter;
import io.deltafeed.policy.PolicyDigests;
import io.deltafeed.publisher.status.FeedStatus;
import io.deltafeed.publisher.status.Part;
import io.deltafeed.publisher.status.Remedy;
import io.deltafeed.registry.SchemaRegistry;
import io.deltafeed.rows.RowOptions;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.SortedSet;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A table that has {@code publish}, with its log, and the registry if one is configured.
 *
 * @param clashesWith another table whose keys go to the same rows topic, and cannot be told from this table's
 */
public record PublishedTable(
        TableConfig config, DeltaTable deltaLog, Optional<SchemaRegistry> registry, Optional<TableName> clashesWith) {

    public PublishedTable(TableConfig config, DeltaTable deltaLog, Optional<SchemaRegistry> registry) {
        this(config, deltaLog, registry, Optional.empty());
    }

    /** The published tables of an inventory, in its order. */
    public static List<PublishedTable> allOf(Inventory inventory, Optional<SchemaRegistry> registry) {
        return allOf(inventory, registry, UnaryOperator.identity());
    }

    /** The same tables, each under the settings that {@code inForce} gives it, since some of the file's may wait for a restart. */
    public static List<PublishedTable> allOf(
            Inventory inventory, Optional<SchemaRegistry> registry, UnaryOperator<TableConfig> inForce) {
        List<TableConfig> published = inventory.config().tables().stream()
                .filter(table -> table.publish().isPresent())
                .map(inForce)
                .toList();
        Map<TableName, TableName> clashes = KeyClashes.among(published);
        return published.stream()
                .map(table -> new PublishedTable(
                        table, inventory.logOf(table), registry, Optional.ofNullable(clashes.get(table.name()))))
                .toList();
    }

    /** The topic of each table's lines and rows, in order, as the status shows them. */
    public static Map<FeedStatus.Id, String> topicsOf(Collection<PublishedTable> tables) {
        Map<FeedStatus.Id, String> topics = new LinkedHashMap<>();
        for (PublishedTable table : tables) {
            topics.put(
                    table.id(Part.LINES),
                    table.publish().lines() ? table.publish().topic() : "(off)");
            table.publish().rows().ifPresent(rows -> topics.put(table.id(Part.ROWS), rows.topic()));
        }
        return topics;
    }

    /** Without each {@code discover} that publishes nothing, whose listings a publisher need not make or wait for. */
    public static Config relevantPartOf(Config config) {
        return config.discoveringOnly((share, schema) ->
                schema.discover().filter(DiscoveryConfig::publishes).isPresent());
    }

    /** The key of its lines and its checkpoint. */
    public String name() {
        return config.name().toString();
    }

    public PublishConfig publish() {
        return config.publish().orElseThrow();
    }

    /** The settings of its rows. It fails for a table without {@code rows}. */
    public RowsConfig rows() {
        return publish().rows().orElseThrow();
    }

    public RowOptions rowOptions() {
        RowOptions options = rows().applyTo(RowOptions.of(config.name()))
                .withFeed(publish().feed())
                .withPolicy(config.policy());
        return registry.map(found -> options.withSchemaIds(found.idsOf(rows().topic())))
                .orElse(options);
    }

    public FeedStatus.Id id(Part part) {
        return new FeedStatus.Id(name(), part);
    }

    /** Whether its rows topic gets a snapshot by itself once the older records are out of date. */
    public boolean heals() {
        return rows().heals() && !rows().keys().isEmpty();
    }

    /** Refuses rows that would replace those of another table. */
    public void requireOwnKeys() {
        if (clashesWith.isPresent()) {
            throw ErrorCode.INVALID_CONFIGURATION.error(
                    "It shares the topic " + rows().topic() + " with " + clashesWith.get()
                            + ", and where their keys are equal, one table's rows would replace the other's. Give each table its own rows.topic, or give each 'tableInKey: true' under 'rows'.");
        }
    }

    /** Whether it goes on from a snapshot by itself after that failure. */
    public boolean recoversFrom(DeltafeedException failure) {
        return publish().recover() == PublishConfig.Recover.SNAPSHOT
                && Set.of(ErrorCode.HISTORY_LOST, ErrorCode.FILE_MISSING, ErrorCode.TABLE_REPLACED)
                        .contains(failure.code());
    }

    /** A digest of the policy's condition, which decides how a version's lines are numbered. It is null without a condition. */
    public @Nullable String whereDigest() {
        return config.policy().where().isEmpty()
                ? null
                : PolicyDigests.of(config.policy(), List.of()).where();
    }

    public FileFilter newFileFilter() {
        return new FileFilter(config.policy(), deltaLog);
    }

    /** The lines of {@code /changes} with both kinds of history included. */
    public LineSelection selection() {
        return new LineSelection(publish().feed(), publish().format(), true, true);
    }

    public LineEncoder newEncoder() {
        LineFormat format = publish().format();
        return publish().urls() == PublishConfig.Urls.SIGNED
                ? LineEncoder.signing(config, deltaLog.files(), format, FileIdScheme.of(format))
                : LineEncoder.locating(config, deltaLog.files(), format);
    }

    /** The checks that every version of the table must pass. */
    public VersionCheck versionCheck() {
        return new VersionCheck(deltaLog, publish().feed(), (offVersion, onFrom) -> feedRemedy(onFrom));
    }

    /** Makes the checks that publishing a version would, and returns the state at it. */
    public TableState requirePublishable(long version) {
        TableState state = deltaLog.stateAt(version);
        versionCheck().require(version, state);
        requireFormatCarries(version, state);
        return state;
    }

    /** Refuses a version whose lines would mislead a consumer of their format. */
    public void requireFormatCarries(long version, TableState state) {
        SortedSet<String> needed = ReaderFeatures.neededAt(version, state);
        if (publish().lines() && !needed.isEmpty() && publish().format() == LineFormat.PARQUET) {
            throw ErrorCode.FORMAT_CANNOT_CARRY.error("Version " + version + " uses " + String.join(", ", needed)
                    + ", which parquet format cannot carry.");
        }
    }

    public VersionFinder versions() {
        return new VersionFinder(deltaLog, config.startVersion());
    }

    private String feedRemedy(OptionalLong onFrom) {
        return onFrom.isEmpty()
                ? "Turn it on with ALTER TABLE ... SET TBLPROPERTIES (delta.enableChangeDataFeed = true)."
                : "To start there, set 'from: earliest' or, if publishing had begun, run: "
                        + Remedy.move(name(), "earliest") + ".";
    }
}
