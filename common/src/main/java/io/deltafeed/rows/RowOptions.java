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
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.DigestUtils;

/**
 * Which events a table's rows become.
 *
 * @param table the name that events give as their source
 * @param keys empty for events without a key
 * @param columns empty for all of them
 * @param unchanged whether a row that a version writes again as it was is an event
 * @param rejectAboveBytes present if the sink sets aside the rows that it cannot send: those whose events are larger than
 *     this, and those that the format cannot carry, which otherwise stop the stream
 * @param isPaced whether the sink sends at a limited rate, so that events which are made ahead would only hold memory
 * @param isPacked whether rows are packed for a sink that makes objects of them, and not written in the form's format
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
        boolean isPaced,
        boolean isPacked,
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
                false,
                false,
                Optional.empty(),
                spill,
                InstantSource.system());
    }

    public RowOptions withColumns(List<String> changed) {
        return with(draft -> draft.columns = changed);
    }

    public RowOptions withSpill(Spill changed) {
        return with(draft -> draft.spill = changed);
    }

    public RowOptions withFeed(Feed changed) {
        return with(draft -> draft.feed = changed);
    }

    public RowOptions withKeys(List<String> changed) {
        return with(draft -> draft.keys = changed);
    }

    public RowOptions withForm(EventForm changed) {
        return with(draft -> draft.form = changed);
    }

    public RowOptions withPolicy(PolicyConfig changed) {
        return with(draft -> draft.policy = changed);
    }

    public RowOptions withDuplicateKeys(DuplicateKeys changed) {
        return with(draft -> draft.duplicateKeys = changed);
    }

    public RowOptions withUnchanged(UnchangedRows changed) {
        return with(draft -> draft.unchanged = changed);
    }

    public RowOptions withClock(InstantSource changed) {
        return with(draft -> draft.clock = changed);
    }

    public RowOptions withEnvelope(EventForm.Envelope changed) {
        return withForm(
                new EventForm(form.format(), changed, form.timestamps(), form.nested(), form.nan(), form.tableInKey()));
    }

    public RowOptions withSchemaIds(SchemaIds changed) {
        return with(draft -> draft.schemaIds = Optional.of(changed));
    }

    public RowOptions withRejectsAbove(int bytes) {
        return with(draft -> draft.rejectAboveBytes = OptionalInt.of(bytes));
    }

    public RowOptions withPace(boolean paced) {
        return with(draft -> draft.isPaced = paced);
    }

    /** See {@link io.deltafeed.rows.encode.avro.PackedFormat}. */
    public RowOptions withPacking(boolean packed) {
        return with(draft -> draft.isPacked = packed);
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

    private RowOptions with(Consumer<Draft> change) {
        Draft draft = new Draft();
        change.accept(draft);
        return new RowOptions(
                table,
                draft.feed,
                draft.keys,
                draft.columns,
                draft.form,
                draft.policy,
                draft.duplicateKeys,
                draft.unchanged,
                draft.rejectAboveBytes,
                draft.isPaced,
                draft.isPacked,
                draft.schemaIds,
                draft.spill,
                draft.clock);
    }

    /** A copy that can be changed. */
    private final class Draft {
        Feed feed = feed();
        List<String> keys = keys();
        List<String> columns = columns();
        EventForm form = form();
        PolicyConfig policy = policy();
        DuplicateKeys duplicateKeys = duplicateKeys();
        UnchangedRows unchanged = unchanged();
        OptionalInt rejectAboveBytes = rejectAboveBytes();
        boolean isPaced = isPaced();
        boolean isPacked = isPacked();
        Optional<SchemaIds> schemaIds = schemaIds();
        Spill spill = spill();
        InstantSource clock = clock();
    }
}
