package io.deltafeed.policy;

import io.deltafeed.core.ErrorCode;
import io.deltafeed.schema.ColumnType.Struct;
import io.deltafeed.schema.Field;
import io.deltafeed.schema.RowIds;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BinaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What a policy does to the columns of one version. */
public final class ColumnRules {
    /** Where two rules meet in one field, the later of these wins. */
    private enum Rule {
        HASH,
        NULLIFY,
        EXCLUDE
    }

    private final Struct schema;
    private final Map<List<String>, Rule> rules = new HashMap<>();
    private final List<ColumnPath> ruled = new ArrayList<>();
    private final List<String> unknownNames = new ArrayList<>();
    private final IncludedFields included;

    /** A rule holds for what it names in the schema, and for what it names in any later one under another name. */
    ColumnRules(PolicyConfig policy, Struct schema, List<Struct> later) {
        this.schema = schema;
        this.included = new IncludedFields(policy.include(), schema, later);
        included.leftOut().forEach(path -> rules.put(path, Rule.EXCLUDE));
        policy.exclude().forEach(name -> add(name, Rule.EXCLUDE, later));
        policy.excludeIfPresent().forEach(name -> add(name, Rule.EXCLUDE, later));
        policy.mask()
                .forEach((name, mask) -> add(name, mask == PolicyConfig.Mask.HASH ? Rule.HASH : Rule.NULLIFY, later));
        Stream.of(
                        policy.include().stream().filter(name -> !RowIds.isNamed(name)),
                        policy.exclude().stream(),
                        policy.mask().keySet().stream())
                .flatMap(names -> names)
                .filter(name -> !ColumnPath.isIn(schema, name)
                        && later.stream().noneMatch(other -> ColumnPath.isIn(other, name)))
                .forEach(unknownNames::add);
    }

    /** The schema without the excluded fields, and with those that are nullified or hashed marked so. */
    public Struct allowed() {
        return rules.isEmpty() ? schema : allowed(schema, List.of());
    }

    /** Fails if the policy takes anything but a hash from a key column. */
    public void requireKept(String key) {
        Field column = schema.field(key);
        if (column != null
                && rules.entrySet().stream()
                        .anyMatch(rule -> rule.getValue() != Rule.HASH
                                && rule.getKey().get(0).equals(column.name()))) {
            throw ErrorCode.POLICY_MISMATCH.error("The policy leaves out or nullifies the key column '" + key
                    + "', or a field of it. A key may only be hashed.");
        }
    }

    /** Fails if a field that the version before hid is still there, under a name that no rule covers. */
    public void requireCovering(ColumnRules earlier, long version) {
        requireCovering(earlier.ruled.stream(), "Version " + version);
    }

    /** @param renamer names the version, as the start of a sentence */
    void requireCovering(Stream<ColumnPath> hiddenEarlier, String renamer) {
        hiddenEarlier.forEach(was -> was.in(schema)
                .filter(now -> !covers(now.names()))
                .findFirst()
                .ifPresent(now -> {
                    throw ErrorCode.POLICY_MISMATCH.error(
                            "%s renames '%s', which the policy hides, to '%s', which it does not. Add the new name to the policy."
                                    .formatted(renamer, String.join(".", was.names()), String.join(".", now.names())));
                }));
    }

    /** The rules that must name a column, and do not. */
    List<String> unknownNames() {
        return unknownNames;
    }

    /** A name of {@code include} that means one column here, and another later. */
    Optional<String> movedName() {
        return included.movedName();
    }

    private void add(String name, Rule rule, List<Struct> later) {
        Stream<ColumnPath> elsewhere = later.stream().flatMap(other -> ColumnPath.allNamed(name, other));
        Stream.concat(ColumnPath.allNamed(name, schema), elsewhere.flatMap(path -> path.in(schema)))
                .forEach(path -> {
                    ruled.add(path);
                    rules.merge(path.names(), rule, BinaryOperator.maxBy(Comparator.naturalOrder()));
                });
    }

    private boolean covers(List<String> path) {
        return IntStream.rangeClosed(1, path.size()).anyMatch(length -> rules.containsKey(path.subList(0, length)));
    }

    private Struct allowed(Struct struct, List<String> parents) {
        List<Field> fields = new ArrayList<>();
        for (Field field : struct.fields()) {
            List<String> path =
                    Stream.concat(parents.stream(), Stream.of(field.name())).toList();
            Rule rule = rules.get(path);
            if (rule != Rule.EXCLUDE) {
                Field kept = field.with(
                        field.type().mapStructs(inner -> allowed(inner, path)),
                        rule == Rule.NULLIFY ? Field.Source.NOWHERE : field.source());
                fields.add(rule == Rule.HASH ? kept.asHashed() : kept);
            }
        }
        return new Struct(List.copyOf(fields));
    }
}
