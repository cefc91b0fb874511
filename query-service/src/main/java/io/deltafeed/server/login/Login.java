package io.deltafeed.server.login;

import io.deltafeed.config.Recipient;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Who has sent a request.
 *
 * @param subject present for a login by OIDC
 */
public record Login(Recipient recipient, Optional<Subject> subject) {

    /**
     * What a verified token says of its holder.
     *
     * @param value that of the recipient's subject claim
     * @param sub the claim of that name
     */
    public record Subject(String value, @Nullable String sub) {}
}
