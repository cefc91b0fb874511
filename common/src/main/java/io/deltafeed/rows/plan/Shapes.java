package io.deltafeed.rows.plan;

import static java.util.Objects.requireNonNullElse;

import io.deltafeed.actions.Metadata;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Feed;
import io.deltafeed.log.DeltaTable;
import io.deltafeed.policy.ColumnRules;
import io.deltafeed.policy.Policy;
import io.deltafeed.schema.ColumnNames;
import io.deltafeed.schema.ColumnType.Struct;
import io.deltafeed.schema.Evolution;
import io.deltafeed.schema.Field;
import io.deltafeed.schema.RowIds;
import io.deltafeed.schema.Schemas;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Works out what events hold under a table's schema, from the keys, the columns and the policy that were asked for. */
public final class Shapes {
    /**
     * A version's shapes.
     *
     * @param ofRemoved of rows that were written under the schema before
     * @param isReplaced whether that schema had values that this one cannot show
     */
    record OfChange(RowShape ofRemoved, boolean isReplaced) {}

    private final Feed feed;
    private final List<String> keys;
    private final List<String> columns;
    private final Policy policy;

    /** No {@code columns} means all of them. */
    public Shapes(Feed feed, List<String> keys, List<String> columns, Policy policy) {
        this.feed = feed;
        this.keys = keys;
        this.columns = columns;
        this.policy = policy;
    }

    /** Takes the later schemas as a {@link Policy} does. */
    public RowShape of(long version, Metadata metadata, List<Struct> later) {
        Struct schema = schemaOf(metadata);
        ColumnRules rules = policy.columns(version, schema, later);
        keys.forEach(rules::requireKept);
        Struct allowed = rules.allowed();
        Set<String> wanted = columns.stream()
                .flatMap(name -> ColumnNames.meantBy(name, allowed.fields(), Field::name).stream())
                .map(Field::name)
                .collect(Collectors.toSet());
        return new RowShape(
                new Struct(allowed.fields().stream()
                        .filter(field -> columns.isEmpty() || wanted.contains(field.name()))
                        .toList()),
                new Struct(keys.stream().map(name -> key(name, allowed)).toList()),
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
            return new OfChange(shape, false);
        }
        List<Struct> fromNowOn =
                Stream.concat(later.stream(), Stream.of(schema)).toList();
        ColumnRules rules = policy.columns(version, earlier, fromNowOn);
        policy.columns(version, schema, later).requireCovering(rules, version);

        Struct allowed = rules.allowed();
        UnaryOperator<Field> asItWas = field -> requireNonNullElse(allowed.field(field.name()), field);
        List<Field> row = Evolution.readable(earlier, shape.row()).fields().stream()
                .map(field -> field.source() == Field.Source.ROW_ID ? asItWas.apply(field) : field)
                .toList();
        Struct key = new Struct(shape.key().fields().stream().map(asItWas).toList());
        return new OfChange(
                new RowShape(new Struct(row), key, policy.filter(version, earlier, fromNowOn)),
                !Evolution.keepsEverything(earlier, schema));
    }

    /** Change files do not say which ids their rows have. */
    private Struct schemaOf(Metadata metadata) {
        boolean wantsIds = feed == Feed.FILES
                && Stream.concat(keys.stream(), columns.stream()).anyMatch(RowIds::isNamed);
        return wantsIds ? RowIds.addTo(Schemas.of(metadata), metadata) : Schemas.of(metadata);
    }

    private Field key(String name, Struct schema) {
        Field field = schema.field(name);
        if (field != null) {
            return field;
        } else if (RowIds.isNamed(name)) {
            throw ErrorCode.KEY_COLUMN_MISSING.error(
                    feed == Feed.FILES
                            ? "The key _row_id needs row tracking, which is off at this version. Set delta.enableRowTracking = true on the table, and start from a snapshot."
                            : "The key _row_id needs 'feed: files', since change files have no row ids.");
        }
        List<String> names = schema.fields().stream().map(Field::name).toList();
        throw ErrorCode.KEY_COLUMN_MISSING.error(
                "The key column '%s' is not among the table's columns, %s. Correct keys, rows.keys or --keys."
                        .formatted(name, names));
    }
}
