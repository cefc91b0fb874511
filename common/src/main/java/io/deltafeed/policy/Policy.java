package io.deltafeed.policy;

import io.deltafeed.actions.Metadata;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.log.DeltaTable;
import io.deltafeed.schema.ColumnType.Struct;
import io.deltafeed.schema.Field;
import io.deltafeed.schema.Schemas;
import io.deltafeed.sql.Condition;
import io.deltafeed.sql.ConditionParser;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * A table's policy, ready to meet its schemas. It fails closed, with {@code POLICY_MISMATCH}. Each method takes the
 * schema of a version, and later schemas in which a rule may find its column under a new name. Thread-safe.
 */
public final class Policy {
    private static final Pattern PARTITION_FOLDER = Pattern.compile("(=|%3[Dd])[^/]*/");

    private final PolicyConfig config;
    private final Optional<Condition> where;

    public Policy(PolicyConfig config) {
        this.config = config;
        try {
            this.where = config.conditions().stream()
                    .map(ConditionParser::parse)
                    .reduce((first, second) -> new Condition.And(List.of(first, second)));
        } catch (IllegalArgumentException e) {
            throw ErrorCode.INVALID_CONFIGURATION.error("The policy's 'where' " + e.getMessage() + ".");
        }
    }

    /** Those of a policy's names that mean a column or a field of the schema. */
    public static List<String> namesIn(Struct schema, Collection<String> names) {
        return names.stream().filter(name -> ColumnPath.isIn(schema, name)).toList();
    }

    /** The later schemas to give for any version of the table. Without rules that takes no call to storage. */
    public List<Struct> latestSchemaOf(DeltaTable table) {
        if (!config.hasRules()) {
            return List.of();
        }
        long version = table.latestVersion();
        Metadata latest = table.stateAt(version).metadata();
        RenameHistory.requireCovered(config, table, version, latest);
        return List.of(latest.schema());
    }

    public ColumnRules columns(long version, Struct schema, List<Struct> later) {
        requireNotHeldBack(version, schema);
        ColumnRules rules = new ColumnRules(config, schema, later);
        if (!rules.unknownNames().isEmpty()) {
            throw unknown(rules.unknownNames().get(0), version);
        }
        rules.movedName().ifPresent(name -> {
            throw ErrorCode.POLICY_MISMATCH.error(
                    "The policy includes '%s', and a rename around version %d has passed that name to another column. Take it out of 'include'; or, if the column that has it now may leave, start from a snapshot."
                            .formatted(name, version));
        });
        return rules;
    }

    /** Discovery sees only the latest schema, and only at each listing. This holds for every version in between. */
    void requireNotHeldBack(long version, Struct schema) {
        List<String> present = namesIn(schema, config.heldBackBy());
        if (!present.isEmpty()) {
            throw ErrorCode.POLICY_MISMATCH.error(
                    "It is held back: version %d has the column '%s', and an entry with a policy for that column matches no table. Correct or remove that entry, which 'deltafeed check' names."
                            .formatted(version, present.get(0)));
        }
    }

    public RowFilter filter(long version, Struct schema, List<Struct> later) {
        if (where.isEmpty()) {
            return RowFilter.ALL;
        }
        Map<Condition.Column, ColumnPath> paths = new LinkedHashMap<>();
        where.get()
                .columns()
                .distinct()
                .forEach(column -> paths.put(
                        column,
                        find(column.path(), schema, later).orElseThrow(() -> unknown(column.toString(), version))));
        return new RowFilter(where.get(), paths);
    }

    /** The metadata that a client may see. Settings and notes on columns go too, since they may quote what is hidden. */
    public Metadata shown(long version, Metadata metadata, DeltaTable table) {
        if (!config.hidesColumns() || !metadata.hasSchema()) {
            return metadata;
        }
        Struct allowed =
                columns(version, metadata.schema(), latestSchemaOf(table)).allowed();
        return new Metadata(
                metadata.id(),
                metadata.name(),
                metadata.description(),
                metadata.formatProvider(),
                Map.of(),
                Schemas.toJson(allowed.masked()).toString(),
                allowed.fields().stream()
                        .filter(field -> field.source() == Field.Source.PARTITION_VALUES && !field.hashed())
                        .map(Field::name)
                        .toList(),
                metadata.recordsChanges() ? Map.of("delta.enableChangeDataFeed", "true") : Map.of(),
                metadata.createdTime());
    }

    /** A failure without the values that a file's path has in its partition folders, and so without its causes too. */
    public static DeltafeedException redact(PolicyConfig config, DeltafeedException failure) {
        return !config.hasRules() ? failure : failure.code().error(redact(config, failure.getMessage()));
    }

    /** A message without those values. */
    public static String redact(PolicyConfig config, String message) {
        return config.hasRules() ? PARTITION_FOLDER.matcher(message).replaceAll("=***/") : message;
    }

    /** A name means the column that has it last. A version from before that column was added has nulls in it. */
    private static Optional<ColumnPath> find(List<String> names, Struct schema, List<Struct> later) {
        List<ColumnPath> elsewhere = later.stream()
                .flatMap(other -> ColumnPath.named(names, other).stream())
                .toList();
        return elsewhere.stream()
                .flatMap(path -> path.in(schema))
                .flatMap(path -> ColumnPath.named(path.names(), schema).stream())
                .findFirst()
                .or(() -> ColumnPath.named(names, schema))
                .or(() -> elsewhere.stream().findFirst().map(ColumnPath::alwaysNull));
    }

    private static DeltafeedException unknown(String name, long version) {
        return ErrorCode.POLICY_MISMATCH.error(
                "The policy names '%s', but neither version %d nor the table's latest version has such a column. Correct the name, or give the column's new name if it was renamed. If it was dropped, move the name to 'excludeIfPresent'."
                        .formatted(name, version));
    }
}
