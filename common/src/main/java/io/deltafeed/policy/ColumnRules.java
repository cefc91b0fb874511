package io.deltafeed.policy;

import io.deltafeed.config.PolicyConfig;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.schema.ColumnType.Struct;
import io.deltafeed.schema.Field;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What {@code exclude} and {@code mask} do to the columns of one version. */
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

    /** A rule holds for what it names in the schema, and for what it names in any later one under another name. */
    ColumnRules(PolicyConfig policy, Struct schema, List<Struct> later) {
        this.schema = schema;
        policy.exclude().forEach(name -> add(name, Rule.EXCLUDE, later));
        policy.mask()
                .forEach((name, mask) -> add(name, mask == PolicyConfig.Mask.HASH ? Rule.HASH : Rule.NULLIFY, later));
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
            throw ErrorCode.POLICY_MISMATCH.error("The policy excludes or nullifies the key column '" + key
                    + "', or a field of it. A key may only be hashed.");
        }
    }

    /** Fails if a field that the version before hid is still there, under a name that no rule covers. */
    public void requireCovering(ColumnRules earlier, long version) {
        for (ColumnPath was : earlier.ruled) {
            was.in(schema).filter(now -> !covers(now.names())).findFirst().ifPresent(now -> {
                throw ErrorCode.POLICY_MISMATCH.error(
                        "Version %d renames '%s', which the policy hides, to '%s', which it does not. Add the new name to the policy."
                                .formatted(version, String.join(".", was.names()), String.join(".", now.names())));
            });
        }
    }

    /** The rules that name nothing. */
    List<String> unknownNames() {
        return unknownNames;
    }

    private void add(String name, Rule rule, List<Struct> later) {
        List<ColumnPath> own = ColumnPath.allNamed(name, schema).toList();
        List<ColumnPath> elsewhere = later.stream()
                .flatMap(other -> ColumnPath.allNamed(name, other))
                .toList();
        if (own.isEmpty() && elsewhere.isEmpty()) {
            unknownNames.add(name);
        }
        Stream.concat(own.stream(), elsewhere.stream().flatMap(path -> path.in(schema)))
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
