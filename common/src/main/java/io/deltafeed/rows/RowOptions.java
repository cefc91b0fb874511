package io.deltafeed.rows;

import io.deltafeed.config.EventForm;
import io.deltafeed.config.PolicyConfig;
import io.deltafeed.config.PublishConfig;
import io.deltafeed.config.RowsConfig;
import io.deltafeed.config.TableConfig;
import io.deltafeed.core.Digests;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Feed;
import io.deltafeed.core.Json;
import io.deltafeed.core.TableName;
import io.deltafeed.log.DeltaTable;
import io.deltafeed.policy.Policy;
import io.deltafeed.policy.PolicyDigests;
import io.deltafeed.registry.SchemaIds;
import io.deltafeed.rows.encode.RowFormat;
import io.deltafeed.rows.encode.avro.AvroFormat;
import io.deltafeed.rows.encode.json.JsonFormat;
import io.deltafeed.rows.pairing.Spill;
import io.deltafeed.rows.plan.Shapes;
import io.deltafeed.rows.plan.VersionPlanner;
import io.deltafeed.schema.RowIds;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;

/**
 * Which events a table's rows become.
 *
 * @param table the name that events give as their source
 * @param keys empty for events without a key
 * @param columns empty for all of them
 * @param schemaIds needed for Avro alone
 * @param clock gives each event its {@code ts_ms}
 */
public record RowOptions(
        TableName table,
        Feed feed,
        List<String> keys,
        List<String> columns,
        EventForm form,
        PolicyConfig policy,
        RowsConfig.DuplicateKeys duplicateKeys,
        Optional<SchemaIds> schemaIds,
        Spill spill,
        InstantSource clock) {
    private static final long SORT_BYTES = 64 << 20;

    public RowOptions {
        keys = List.copyOf(keys);
        columns = List.copyOf(columns);
    }

    /** With that format's defaults, and without a policy. */
    public RowOptions(
            TableName table,
            Feed feed,
            List<String> keys,
            List<String> columns,
            RowsConfig.Format format,
            Spill spill,
            InstantSource clock) {
        this(
                table,
                feed,
                keys,
                columns,
                EventForm.of(format),
                PolicyConfig.NONE,
                RowsConfig.DuplicateKeys.STOP,
                Optional.empty(),
                spill,
                clock);
    }

    /** The change feed with all columns, as plain JSON without keys. Large sorts spill to {@code java.io.tmpdir}. */
    public static RowOptions of(TableName table) {
        Spill spill = new Spill(SORT_BYTES, Path.of(System.getProperty("java.io.tmpdir")));
        return new RowOptions(
                table, Feed.CHANGES, List.of(), List.of(), RowsConfig.Format.JSON, spill, InstantSource.system());
    }

    /**
     * For a table's rows outside Kafka: plain JSON under its policy. The keys are the table's, or else those of its
     * topic. The feed is that of its topic, or the files if a key is the row id.
     */
    public static RowOptions of(TableConfig table) {
        Optional<RowsConfig> rows = table.publish().flatMap(PublishConfig::rows);
        List<String> keys = !table.keys().isEmpty()
                ? table.keys()
                : rows.map(RowsConfig::keys).orElse(List.of());
        Feed feed = table.publish()
                .map(PublishConfig::feed)
                .orElse(keys.stream().anyMatch(RowIds::isNamed) ? Feed.FILES : Feed.CHANGES);
        return of(table.name())
                .withFeed(feed)
                .withKeys(keys)
                .withPolicy(table.policy())
                .withDuplicateKeys(rows.map(RowsConfig::duplicateKeys).orElse(RowsConfig.DuplicateKeys.STOP));
    }

    /** With the keys, columns and format of a configuration. */
    public RowOptions with(RowsConfig config) {
        return new RowOptions(
                table,
                feed,
                config.keys(),
                config.columns(),
                config.form(),
                policy,
                config.duplicateKeys(),
                schemaIds,
                spill,
                clock);
    }

    public RowOptions withFeed(Feed changed) {
        return new RowOptions(table, changed, keys, columns, form, policy, duplicateKeys, schemaIds, spill, clock);
    }

    public RowOptions withKeys(List<String> changed) {
        return new RowOptions(table, feed, changed, columns, form, policy, duplicateKeys, schemaIds, spill, clock);
    }

    public RowOptions withForm(EventForm changed) {
        return new RowOptions(table, feed, keys, columns, changed, policy, duplicateKeys, schemaIds, spill, clock);
    }

    public RowOptions withEnvelope(EventForm.Envelope changed) {
        return withForm(form.with(changed));
    }

    public RowOptions withPolicy(PolicyConfig changed) {
        return new RowOptions(table, feed, keys, columns, form, changed, duplicateKeys, schemaIds, spill, clock);
    }

    public RowOptions withDuplicateKeys(RowsConfig.DuplicateKeys changed) {
        return new RowOptions(table, feed, keys, columns, form, policy, changed, schemaIds, spill, clock);
    }

    public RowOptions withSchemaIds(SchemaIds changed) {
        return new RowOptions(
                table, feed, keys, columns, form, policy, duplicateKeys, Optional.of(changed), spill, clock);
    }

    public RowsConfig.Format format() {
        return form.format();
    }

    /** Equal for options under which a position inside a version means the same. It reveals no secret. */
    public String orderDigest() {
        byte[] settings = Json.MAPPER.writeValueAsBytes(
                List.of(feed, keys, columns, form.format(), PolicyDigests.of(policy, keys)));
        return Digests.hex(Digests.sha256().digest(settings));
    }

    RowFormat rowFormat() {
        return switch (form.format()) {
            case JSON, CONNECT_JSON -> new JsonFormat(table, form);
            case AVRO ->
                new AvroFormat(
                        table,
                        form,
                        schemaIds.orElseThrow(() -> ErrorCode.INVALID_CONFIGURATION.error(
                                "Avro needs a schema registry. Give one with RowOptions.withSchemaIds.")));
        };
    }

    Shapes shapes() {
        return new Shapes(
                feed,
                keys,
                columns,
                new Policy(policy),
                form.tableInKey() ? Optional.of(table) : Optional.empty(),
                form.format() != RowsConfig.Format.JSON);
    }

    VersionPlanner plannerFor(DeltaTable deltaLog) {
        return new VersionPlanner(deltaLog, feed, shapes());
    }
}
