package io.deltafeed.policy;

import static java.util.stream.Collectors.joining;

import io.deltafeed.core.Secret;
import io.deltafeed.schema.ColumnNames;
import io.deltafeed.schema.RowIds;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * What of a table may leave, by any route. A name is a column, or a field of a struct by its dotted path.
 *
 * @param include empty for all columns
 * @param hashKey present if any mask is {@link Mask#HASH}
 * @param conditions in SQL, on the unmasked row; all of them must hold
 * @param heldBackBy columns with which no version may be read, since a rule for them may have missed this table
 */
public record PolicyConfig(
        List<String> include,
        List<String> exclude,
        List<String> excludeIfPresent,
        Map<String, Mask> mask,
        Optional<Secret> hashKey,
        List<String> conditions,
        List<String> heldBackBy) {
    /** Everything may leave. */
    public static final PolicyConfig NONE =
            new PolicyConfig(List.of(), List.of(), List.of(), Map.of(), Optional.empty(), List.of(), List.of());

    public PolicyConfig {
        include = List.copyOf(include);
        exclude = List.copyOf(exclude);
        excludeIfPresent = List.copyOf(excludeIfPresent);
        mask = Collections.unmodifiableMap(new TreeMap<>(mask));
        conditions = List.copyOf(conditions);
        heldBackBy = List.copyOf(heldBackBy);
        if (mask.containsValue(Mask.HASH) && hashKey.isEmpty()) {
            throw new IllegalArgumentException("a hash needs a key");
        }
    }

    public enum Mask {
        NULLIFY,
        /** The HMAC-SHA-256 of the value's text, in hex. */
        HASH
    }

    public boolean hasRules() {
        return hidesColumns() || !conditions.isEmpty();
    }

    /** If so, neither data files nor their statistics may leave. */
    public boolean hidesColumns() {
        return !include.isEmpty() || !exclude.isEmpty() || !excludeIfPresent.isEmpty() || !mask.isEmpty();
    }

    /** The conditions as one text, which tells whether they have changed. Each is parsed alone. */
    public Optional<String> where() {
        return conditions.size() <= 1
                ? conditions.stream().findFirst()
                : Optional.of(conditions.stream().collect(joining("\n) AND (", "(", "\n)")));
    }

    /**
     * Lets out only what both policies let out.
     *
     * @throws IllegalArgumentException if no one policy does that, with a message that goes on from the word "policy"
     */
    public PolicyConfig narrowedBy(PolicyConfig other) {
        if (mask.containsValue(Mask.HASH) && other.hashKey.isPresent() && !other.hashKey.equals(hashKey)) {
            throw new IllegalArgumentException(
                    "has another 'hashKey' than 'defaults', which would change the hashes that those make. Remove it");
        }
        Map<String, Mask> masks = new HashMap<>(mask);
        other.mask.forEach((name, added) -> masks.merge(name, added, (one, two) -> one == two ? one : Mask.NULLIFY));
        return new PolicyConfig(
                includedByBoth(other),
                union(exclude, other.exclude),
                union(excludeIfPresent, other.excludeIfPresent),
                masks,
                other.hashKey.or(this::hashKey),
                union(conditions, other.conditions),
                union(heldBackBy, other.heldBackBy));
    }

    public PolicyConfig withHeldBackBy(List<String> columns) {
        return new PolicyConfig(include, exclude, excludeIfPresent, mask, hashKey, conditions, columns);
    }

    /** Whether no value of that column or field leaves, not even as a hash. */
    public boolean withholds(String name) {
        Stream<String> nullified = mask.keySet().stream().filter(masked -> mask.get(masked) == Mask.NULLIFY);
        return isWithin(name, exclude)
                || isWithin(name, excludeIfPresent)
                || isWithin(name, nullified.toList())
                || !(includes(name) || include.stream().anyMatch(field -> isWithin(field, List.of(name))));
    }

    /** Whether {@code include} lets out all of that column or field. Row ids are no column of the table. */
    public boolean includes(String name) {
        return include.isEmpty() || isWithin(name, include) || RowIds.isNamed(name);
    }

    /** Whether a name is one of the others, or a field inside one of them. */
    public static boolean isWithin(String name, Collection<String> others) {
        int dot = name.lastIndexOf('.');
        return ColumnNames.isAmong(name, others) || (dot > 0 && isWithin(name.substring(0, dot), others));
    }

    private List<String> includedByBoth(PolicyConfig other) {
        List<String> mine = include.stream().filter(other::includes).toList();
        List<String> both = union(
                mine,
                other.include.stream()
                        .filter(name -> includes(name) && !isWithin(name, mine))
                        .toList());
        if (both.isEmpty() && !include.isEmpty()) {
            throw new IllegalArgumentException(
                    "has an 'include' with no column of the one in 'defaults', so nothing could leave");
        }
        return both;
    }

    private static List<String> union(List<String> first, List<String> second) {
        return Stream.concat(first.stream(), second.stream()).distinct().toList();
    }
}
