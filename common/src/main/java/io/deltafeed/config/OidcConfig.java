package io.deltafeed.config;

import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * Whose tokens, from an OpenID Connect issuer, stand for a recipient.
 *
 * @param audience one of a token's {@code aud}
 * @param subject the value of the claim {@code subjectClaim}, or one of its values
 * @param profile what only a profile file needs
 */
public record OidcConfig(Issuer issuer, String audience, String subjectClaim, String subject, Profile profile) {

    /** Equal where the same tokens log in. */
    List<Object> identity() {
        return List.of(issuer, audience, subjectClaim, subject);
    }

    /**
     * Who signs tokens.
     *
     * @param url without a slash at its end
     * @param jwksUrl where its keys are; empty if its discovery document says so
     * @param caFile PEM certificates to trust in place of the JDK's
     */
    public record Issuer(URI url, Optional<URI> jwksUrl, Optional<Path> caFile) {

        /** Some issuers end their name with a slash, and people leave it out. */
        public boolean isCalled(String name) {
            return name.equals(url.toString()) || name.equals(url + "/");
        }
    }

    /**
     * How the recipient's client gets a token.
     *
     * @param tokenEndpoint empty if the issuer's discovery document says so
     */
    public record Profile(Optional<URI> tokenEndpoint, String clientId, Optional<String> scope) {}
}
