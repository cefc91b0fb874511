package io.deltafeed.config;

import io.deltafeed.core.Secret;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * What of a table may leave, by any route.
 *
 * @param exclude columns, or fields of structs by dotted path
 * @param hashKey present if any mask is {@link Mask#HASH}
 * @param where a SQL condition on the unmasked row
 */
public record PolicyConfig(
        List<String> exclude, Map<String, Mask> mask, Optional<Secret> hashKey, Optional<String> where) {
    /** Everything may leave. */
    public static final PolicyConfig NONE = new PolicyConfig(List.of(), Map.of(), Optional.empty(), Optional.empty());

    public PolicyConfig {
        exclude = List.copyOf(exclude);
        mask = Collections.unmodifiableMap(new TreeMap<>(mask));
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
        return hidesColumns() || where.isPresent();
    }

    /** If so, neither data files nor their statistics may leave. */
    public boolean hidesColumns() {
        return !exclude.isEmpty() || !mask.isEmpty();
    }
}
