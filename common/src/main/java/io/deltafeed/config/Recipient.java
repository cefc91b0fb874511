package io.deltafeed.config;

import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Someone who may read some shares.
 *
 * @param tokens several while one replaces another
 * @param shares spelled as the shares spell themselves
 * @param oidc present if it may log in with tokens of an issuer
 */
public record Recipient(String name, List<BearerToken> tokens, Set<String> shares, Optional<OidcConfig> oidc) {
    public Recipient {
        tokens = List.copyOf(tokens);
        shares = Set.copyOf(shares);
    }

    /** With bearer tokens alone. */
    public Recipient(String name, List<BearerToken> tokens, Set<String> shares) {
        this(name, tokens, shares, Optional.empty());
    }
}
