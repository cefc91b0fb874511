package io.deltafeed.rows;

import io.deltafeed.core.Feed;
import io.deltafeed.core.Json;
import io.deltafeed.core.TableName;
import io.deltafeed.policy.PolicyConfig;
import io.deltafeed.policy.PolicyDigests;
import io.deltafeed.registry.SchemaIds;
import io.deltafeed.rows.pairing.Spill;
import io.deltafeed.schema.RowIds;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.DigestUtils;

/**
 * Which events a table's rows become.
 *
 * @param table the name that events give as their source
 * @param keys empty for events without a key
 * @param columns empty for all of them
 * @param rejectAboveBytes present if the sink sets aside the rows that it cannot send: those whose events are larger than
 *     this, and those that the format cannot carry, which otherwise stop the stream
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
        DuplicateKeys duplicateKeys,
        UnchangedRows unchanged,
        OptionalInt rejectAboveBytes,
        Optional<SchemaIds> schemaIds,
        Spill spill,
        InstantSource clock) {
    private static final long SORT_BYTES = 64 << 20;

    public RowOptions {
        keys = List.copyOf(keys);
        columns = List.copyOf(columns);
    }

    /** The change feed with all columns, as plain JSON without keys. Large sorts spill to {@code java.io.tmpdir}. */
    public static RowOptions of(TableName table) {
        Spill spill = new Spill(SORT_BYTES, Path.of(System.getProperty("java.io.tmpdir")));
        return new RowOptions(
                table,
                Feed.CHANGES,
                List.of(),
                List.of(),
                EventForm.of(EventForm.Format.JSON),
                PolicyConfig.NONE,
                DuplicateKeys.STOP,
                UnchangedRows.AUTO,
                OptionalInt.empty(),
                Optional.empty(),
                spill,
                InstantSource.system());
    }

    public RowOptions withColumns(List<String> changed) {
        return new RowOptions(
                table,
                feed,
                keys,
                changed,
                form,
                policy,
                duplicateKeys,
                unchanged,
                rejectAboveBytes,
                schemaIds,
                spill,
                clock);
    }

    public RowOptions withSpill(Spill changed) {
        return new RowOptions(
                table,
                feed,
                keys,
                columns,
                form,
                policy,
                duplicateKeys,
                unchanged,
                rejectAboveBytes,
                schemaIds,
                changed,
                clock);
    }

    public RowOptions withFeed(Feed changed) {
        return new RowOptions(
                table,
                changed,
                keys,
                columns,
                form,
                policy,
                duplicateKeys,
                unchanged,
                rejectAboveBytes,
                schemaIds,
                spill,
                clock);
    }

    public RowOptions withKeys(List<String> changed) {
        return new RowOptions(
                table,
                feed,
                changed,
                columns,
                form,
                policy,
                duplicateKeys,
                unchanged,
                rejectAboveBytes,
                schemaIds,
                spill,
                clock);
    }

    public RowOptions withForm(EventForm changed) {
        return new RowOptions(
                table,
                feed,
                keys,
                columns,
                changed,
                policy,
                duplicateKeys,
                unchanged,
                rejectAboveBytes,
                schemaIds,
                spill,
                clock);
    }

    public RowOptions withEnvelope(EventForm.Envelope changed) {
        return withForm(
                new EventForm(form.format(), changed, form.timestamps(), form.nested(), form.nan(), form.tableInKey()));
    }

    public RowOptions withPolicy(PolicyConfig changed) {
        return new RowOptions(
                table,
                feed,
                keys,
                columns,
                form,
                changed,
                duplicateKeys,
                unchanged,
                rejectAboveBytes,
                schemaIds,
                spill,
                clock);
    }

    public RowOptions withDuplicateKeys(DuplicateKeys changed) {
        return new RowOptions(
                table,
                feed,
                keys,
                columns,
                form,
                policy,
                changed,
                unchanged,
                rejectAboveBytes,
                schemaIds,
                spill,
                clock);
    }

    public RowOptions withUnchanged(UnchangedRows changed) {
        return new RowOptions(
                table,
                feed,
                keys,
                columns,
                form,
                policy,
                duplicateKeys,
                changed,
                rejectAboveBytes,
                schemaIds,
                spill,
                clock);
    }

    public RowOptions withRejectsAbove(int bytes) {
        return new RowOptions(
                table,
                feed,
                keys,
                columns,
                form,
                policy,
                duplicateKeys,
                unchanged,
                OptionalInt.of(bytes),
                schemaIds,
                spill,
                clock);
    }

    public RowOptions withClock(InstantSource changed) {
        return new RowOptions(
                table,
                feed,
                keys,
                columns,
                form,
                policy,
                duplicateKeys,
                unchanged,
                rejectAboveBytes,
                schemaIds,
                spill,
                changed);
    }

    public RowOptions withSchemaIds(SchemaIds changed) {
        return new RowOptions(
                table,
                feed,
                keys,
                columns,
                form,
                policy,
                duplicateKeys,
                unchanged,
                rejectAboveBytes,
                Optional.of(changed),
                spill,
                clock);
    }

    /** The feed that rows are read from. Change files have no row ids, so {@code auto} never reads them for rows with ids. */
    public Feed rowFeed() {
        boolean namesIds = Stream.concat(keys.stream(), columns.stream()).anyMatch(RowIds::isNamed);
        return feed == Feed.AUTO && namesIds ? Feed.FILES : feed;
    }

    /** Whether a position inside a version means the same under that feed as under this one. */
    public boolean readsLike(Feed other) {
        return rowFeed().agreesWith(withFeed(other).rowFeed());
    }

    /** Equal for options under which a position inside a version means the same. It reveals no secret. */
    public String orderDigest() {
        byte[] settings = Json.MAPPER.writeValueAsBytes(
                List.of(feed, keys, columns, form.format(), PolicyDigests.of(policy, keys)));
        return DigestUtils.sha256Hex(settings);
    }
}
