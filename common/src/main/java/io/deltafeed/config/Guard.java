package io.deltafeed.config;

import io.deltafeed.core.TableName;
import io.deltafeed.policy.PolicyConfig;
import io.deltafeed.policy.PolicyConfig.Mask;
import io.deltafeed.sql.Condition;
import io.deltafeed.sql.ConditionParser;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * An entry of {@code tables} that has a policy of its own. Discovery must not give out its table under another name.
 *
 * @param location for an override, where its table would be found
 * @param policy without what {@code defaults} add
 */
public record Guard(TableName entry, String location, PolicyConfig policy) {

    /** Each column or field that its policy names. */
    public List<String> columns() {
        return columnsWhere(name -> true, name -> true, name -> true, sql -> true);
    }

    /** Those of the {@link #columns} of which a table under the other policy gives out more. */
    public List<String> columnsExposedBy(PolicyConfig other) {
        boolean includesMore =
                other.include().isEmpty() || !other.include().stream().allMatch(policy::includes);
        return columnsWhere(
                name -> includesMore,
                name -> !other.withholds(name),
                name -> !other.withholds(name)
                        && !PolicyConfig.isWithin(name, other.mask().keySet()),
                sql -> !other.conditions().contains(sql));
    }

    /** Whether its policy says what becomes of that column or field. */
    public boolean hasRuleFor(String name) {
        return !policy.include().isEmpty() || PolicyConfig.isWithin(name, columns());
    }

    private List<String> columnsWhere(
            Predicate<String> included,
            Predicate<String> withheld,
            Predicate<String> hashed,
            Predicate<String> tested) {
        return Stream.of(
                        policy.include().stream().filter(included),
                        policy.exclude().stream().filter(withheld),
                        policy.excludeIfPresent().stream().filter(withheld),
                        policy.mask().keySet().stream()
                                .filter(name -> (policy.mask().get(name) == Mask.HASH ? hashed : withheld).test(name)),
                        policy.conditions().stream()
                                .filter(tested)
                                .flatMap(sql -> ConditionParser.parse(sql).columns())
                                .map(Condition.Column::toString))
                .flatMap(names -> names)
                .distinct()
                .toList();
    }
}
