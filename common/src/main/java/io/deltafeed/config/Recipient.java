package io.deltafeed.config;

import java.util.List;
import java.util.Set;

/**
 * Someone who may read some shares.
 *
 * @param tokens several while one replaces another
 * @param shares spelled as the shares spell themselves
 */
public record Recipient(String name, List<BearerToken> tokens, Set<String> shares) {
    public Recipient {
        tokens = List.copyOf(tokens);
        shares = Set.copyOf(shares);
    }
}
