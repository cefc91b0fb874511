package io.deltafeed.rows.plan;

import static java.util.Objects.requireNonNullElse;

import io.deltafeed.actions.Metadata;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Feed;
import io.deltafeed.core.Json;
import io.deltafeed.log.DeltaTable;
import io.deltafeed.policy.ColumnRules;
import io.deltafeed.policy.Policy;
import io.deltafeed.rows.EventForm;
import io.deltafeed.rows.RowOptions;
import io.deltafeed.schema.ColumnNames;
import io.deltafeed.schema.ColumnType.Struct;
import io.deltafeed.schema.Evolution;
import io.deltafeed.schema.Field;
import io.deltafeed.schema.RowIds;
import io.deltafeed.schema.Schemas;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Works out what events hold under a table's schema, from the keys, the columns and the policy that were asked for. */
public final class Shapes {
    /**
     * A version's shapes.
     *
     * @param ofRemoved of rows that were written under the schema before
     * @param isReplaced whether that schema had values that this one cannot show
     * @param outdatesCopies whether the rows that were published under that schema now have other columns or keys
     */
    record OfChange(RowShape ofRemoved, boolean isReplaced, boolean outdatesCopies) {}

    private static final String COLUMN_ID = "delta.columnMapping.id";

    private final Feed feed;
    private final List<String> keys;
    private final List<String> columns;
    private final Policy policy;

    private final Optional<Field> tableField;

    /** Whether a key's bytes change with its type, even where its digits do not. */
    private final boolean keysCarryTypes;

    public Shapes(RowOptions options) {
        this.feed = options.rowFeed();
        this.keys = options.keys();
        this.columns = options.columns();
        this.policy = new Policy(options.policy());
        this.tableField = options.form().tableInKey() && !keys.isEmpty()
                ? Optional.of(
                        Field.constant(RowShape.TABLE_FIELD, options.table().toString()))
                : Optional.empty();
        this.keysCarryTypes = options.form().format() != EventForm.Format.JSON;
    }

    /** Takes the later schemas as a {@link Policy} does. */
    public RowShape of(long version, Metadata metadata, List<Struct> later) {
        Struct schema = schemaOf(metadata);
        ColumnRules rules = policy.columns(version, schema, later);
        keys.forEach(rules::requireKept);
        Struct allowed = rules.allowed();
        return new RowShape(
                rowOf(allowed),
                keyOf(keys.stream().map(name -> key(name, allowed))),
                policy.filter(version, schema, later));
    }

    /** The names in {@code columns} that a schema lacks, and that events therefore leave out. */
    public List<String> absentColumns(Metadata metadata) {
        Struct schema = schemaOf(metadata);
        return columns.stream()
                .filter(name ->
                        ColumnNames.meantBy(name, schema.fields(), Field::name).isEmpty())
                .toList();
    }

    List<Struct> latestSchemaOf(DeltaTable table) {
        return policy.latestSchemaOf(table);
    }

    /** Removed rows take the new schema's columns, but keep the key under which they were published. */
    OfChange ofChange(long version, Metadata before, Metadata now, RowShape shape, List<Struct> later) {
        Struct earlier = schemaOf(before);
        Struct schema = schemaOf(now);
        if (earlier.equals(schema)) {
            return new OfChange(shape, false, false);
        }
        List<Struct> fromNowOn =
                Stream.concat(later.stream(), Stream.of(schema)).toList();
        ColumnRules rules = policy.columns(version, earlier, fromNowOn);
        policy.columns(version, schema, later).requireCovering(rules, version);

        Struct allowed = rules.allowed();
        UnaryOperator<Field> asItWas = field -> requireNonNullElse(allowed.field(field.name()), field);
        List<Field> keyColumns = shape.key().fields().subList(0, keys.size());
        List<Field> row =
                new ArrayList<>(Evolution.readable(allowed, shape.row()).fields());
        for (Field key : keyColumns) {
            // Outside Kafka nothing but the row itself says which key has gone.
            Field was = asItWas.apply(key);
            if (!Evolution.keepsEverything(was.type(), key.type())) {
                row.replaceAll(field -> field.name().equals(key.name()) ? was : field);
            }
        }
        RowShape published = new RowShape(
                rowOf(allowed), keyOf(keyColumns.stream().map(asItWas)), policy.filter(version, earlier, fromNowOn));
        return new OfChange(
                new RowShape(new Struct(List.copyOf(row)), published.key(), published.filter()),
                !Evolution.keepsEverything(earlier, schema),
                !keepsCopies(published, shape)
                        || revealsValues(earlier, published, shape)
                        || bringsBackColumn(before, now));
    }

    private boolean keepsCopies(RowShape was, RowShape now) {
        List<Field> tested = was.filter().columns();
        return Evolution.keepsCopies(was.row(), now.row())
                && Evolution.spellsAlike(was.key(), now.key(), keysCarryTypes)
                && IntStream.range(0, tested.size())
                        .filter(i -> tested.get(i).source() != Field.Source.NOWHERE)
                        .allMatch(i -> Evolution.keepsEverything(
                                new Struct(List.of(tested.get(i))),
                                new Struct(List.of(now.filter().columns().get(i)))));
    }

    /** Whether a column that was left out has taken a name that is asked for. */
    private static boolean revealsValues(Struct earlier, RowShape was, RowShape now) {
        return now.row().fields().stream()
                .anyMatch(field -> Evolution.counterpart(field, earlier) != null
                        && Evolution.counterpart(field, was.row()) == null);
    }

    /** A restore can bring back a dropped column, whose values are still in the files. A new column has a new id. */
    private static boolean bringsBackColumn(Metadata before, Metadata now) {
        long highestId = Json.MAPPER
                .stringNode(before.setting("delta.columnMapping.maxColumnId"))
                .asLong(0);
        Set<JsonNode> known = Set.copyOf(Schemas.json(before.schemaString()).findValues(COLUMN_ID));
        return Schemas.json(now.schemaString()).findValues(COLUMN_ID).stream()
                .anyMatch(id -> !known.contains(id) && id.asLong(Long.MAX_VALUE) <= highestId);
    }

    private Struct rowOf(Struct allowed) {
        Set<String> wanted = columns.stream()
                .flatMap(name -> ColumnNames.meantBy(name, allowed.fields(), Field::name).stream())
                .map(Field::name)
                .collect(Collectors.toSet());
        return new Struct(allowed.fields().stream()
                .filter(field -> columns.isEmpty() || wanted.contains(field.name()))
                .toList());
    }

    private Struct keyOf(Stream<Field> keyColumns) {
        return new Struct(Stream.concat(keyColumns, tableField.stream()).toList());
    }

    /** Change files do not say which ids their rows have. */
    private Struct schemaOf(Metadata metadata) {
        boolean wantsIds = feed == Feed.FILES
                && Stream.concat(keys.stream(), columns.stream()).anyMatch(RowIds::isNamed);
        String storedIds = wantsIds ? metadata.rowIdColumn() : null;
        return storedIds == null ? metadata.schema() : RowIds.addTo(metadata.schema(), storedIds);
    }

    private Field key(String name, Struct schema) {
        Field field = schema.field(name);
        if (field != null) {
            return field;
        } else if (RowIds.isNamed(name)) {
            throw ErrorCode.KEY_COLUMN_MISSING.error(
                    feed == Feed.FILES
                            ? "The key _row_id needs row tracking, which is off at this version. Set delta.enableRowTracking = true on the table, and start from a snapshot."
                            : "The key _row_id needs 'feed: auto' or 'feed: files', since change files have no row ids.");
        }
        List<String> names = schema.fields().stream().map(Field::name).toList();
        throw ErrorCode.KEY_COLUMN_MISSING.error(
                "The key column '%s' is not among the table's columns, %s. Correct keys, rows.keys or --keys. For a table without keys, write 'keys: []'."
                        .formatted(name, names));
    }
}
