package io.deltafeed.server.login;

import io.deltafeed.config.Recipient;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Who has sent a request.
 *
 * @param subject present for a login by OIDC
 * @param tokenName present for a login by bearer token: its name, or else its place among the recipient's, as "#2"
 */
public record Login(Recipient recipient, Optional<Subject> subject, Optional<String> tokenName) {

    /**
     * What a verified token says of its holder.
     *
     * @param value that of the recipient's subject claim
     * @param sub the claim of that name
     */
    public record Subject(String value, @Nullable String sub) {}
}
