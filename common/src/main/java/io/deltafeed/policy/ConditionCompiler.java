package io.deltafeed.policy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.schema.ColumnType;
import io.deltafeed.sql.Condition;
import io.deltafeed.sql.Condition.Column;
import io.deltafeed.sql.Condition.Literal;
import io.deltafeed.vector.Vector;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Checks a condition's types, and turns it into a test of rows. SQL has a third outcome, unknown, so each part is asked
 * whether it is true or whether it is false, and {@code NOT} only swaps the question.
 *
 * @param paths in the order of the vectors that the tests are given
 */
record ConditionCompiler(Map<Column, ColumnPath> paths) {
    @FunctionalInterface
    interface Test {
        /** A vector that is missing stands for any values, so the answer is then whether the outcome is possible. */
        boolean holds(@Nullable Vector[] values, int row);
    }

    /** Tests a value that is not null. */
    @FunctionalInterface
    private interface ValueTest {
        boolean holds(Vector vector, int row);
    }

    /** Tests whether the condition has that outcome. */
    Test compile(Condition condition, boolean outcome) {
        if (condition instanceof Condition.Not not) {
            return compile(not.negated(), !outcome);
        } else if (condition instanceof Condition.And and) {
            return combine(and.parts(), outcome, outcome);
        } else if (condition instanceof Condition.Or or) {
            return combine(or.parts(), outcome, !outcome);
        } else if (condition instanceof Condition.IsNull test) {
            int position = positionOf(test.column());
            return (values, row) -> {
                Vector vector = values[position];
                return vector == null || vector.isNull(row) == outcome;
            };
        } else if (condition instanceof Condition.Like like) {
            return like(like, outcome);
        } else if (condition instanceof Condition.In in) {
            return in(in, domainOf(in.column()), outcome);
        }
        Condition.Compare compare = (Condition.Compare) condition;
        return compare.other() instanceof Column other
                ? compare(compare, other, outcome)
                : compare(compare, (Literal) compare.other(), domainOf(compare.column()), outcome);
    }

    private Test combine(List<Condition> parts, boolean outcome, boolean needsAll) {
        Test[] tests = parts.stream().map(part -> compile(part, outcome)).toArray(Test[]::new);
        return (values, row) -> {
            for (Test test : tests) {
                if (test.holds(values, row) != needsAll) {
                    return !needsAll;
                }
            }
            return needsAll;
        };
    }

    private Test like(Condition.Like like, boolean outcome) {
        if (typeOf(like.column()) != ColumnType.Scalar.STRING) {
            throw mismatch(like.column(), "in a LIKE, which is for strings");
        }
        Pattern pattern = Pattern.compile(like.regex());
        return ofValue(
                like.column(),
                (vector, row) -> pattern.matcher(new String(((Vector.Bytes) vector).copy(row), UTF_8))
                                .matches()
                        == outcome);
    }

    private <T> Test in(Condition.In in, Domain<T> domain, boolean outcome) {
        Set<T> listed = new TreeSet<>(domain.order());
        in.values().stream()
                .filter(value -> !isNull(value))
                .forEach(value -> listed.add(valueOf(value, in.column(), domain)));
        if (!outcome && in.values().stream().anyMatch(ConditionCompiler::isNull)) {
            return (values, row) -> false;
        }
        return ofValue(
                in.column(), (vector, row) -> listed.contains(domain.reader().read(vector, row)) == outcome);
    }

    private <T> Test compare(Condition.Compare compare, Literal literal, Domain<T> domain, boolean outcome) {
        if (isNull(literal)) {
            return (values, row) -> false;
        }
        Domain.Comparison comparison =
                domain.comparedTo(valueOf(literal, compare.column(), domain), typeOf(compare.column()));
        return ofValue(
                compare.column(), (vector, row) -> compare.operator().holdsFor(comparison.of(vector, row)) == outcome);
    }

    private Test compare(Condition.Compare compare, Column other, boolean outcome) {
        Domain.Pair<?> pair = Domain.pair(typeOf(compare.column()), typeOf(other))
                .orElseThrow(() -> mismatch(
                        compare.column(),
                        "in a comparison with '" + other + "', of type "
                                + typeOf(other).sqlName()));
        int firstPosition = positionOf(compare.column());
        int secondPosition = positionOf(other);
        return (values, row) -> {
            Vector first = values[firstPosition];
            Vector second = values[secondPosition];
            return first == null
                    || second == null
                    || (!first.isNull(row)
                            && !second.isNull(row)
                            && compare.operator().holdsFor(pair.compare(first, second, row)) == outcome);
        };
    }

    private Test ofValue(Column column, ValueTest test) {
        int position = positionOf(column);
        return (values, row) -> {
            Vector vector = values[position];
            return vector == null || (!vector.isNull(row) && test.holds(vector, row));
        };
    }

    private <T> T valueOf(Literal literal, Column column, Domain<T> domain) {
        try {
            return domain.literals().apply(literal);
        } catch (IllegalArgumentException ofAnotherType) {
            throw mismatch(
                    column,
                    "in a comparison with a " + literal.kind().name().toLowerCase(Locale.ROOT)
                            + " that is no value of that type");
        }
    }

    private Domain<?> domainOf(Column column) {
        return Domain.of(typeOf(column))
                .orElseThrow(() -> mismatch(column, "in a comparison, but only IS NULL can test that type"));
    }

    private int positionOf(Column column) {
        return List.copyOf(paths.keySet()).indexOf(column);
    }

    private ColumnType typeOf(Column column) {
        return requireNonNull(paths.get(column)).type();
    }

    private DeltafeedException mismatch(Column column, String use) {
        return ErrorCode.POLICY_MISMATCH.error("The policy's 'where' has '%s', of type %s, %s. Correct the condition."
                .formatted(column, typeOf(column).sqlName(), use));
    }

    private static boolean isNull(Literal literal) {
        return literal.kind() == Literal.Kind.NULL;
    }
}
