package io.deltafeed.setup;

import static java.util.stream.Collectors.joining;

import io.deltafeed.config.AccessConfig;
import io.deltafeed.config.BearerToken;
import io.deltafeed.config.Config;
import io.deltafeed.config.OidcConfig;
import io.deltafeed.config.Recipient;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Json;
import io.deltafeed.core.Secret;
import io.deltafeed.server.login.Issuer;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import tools.jackson.databind.node.ObjectNode;

/** The {@code .share} file with which a Delta Sharing client finds the query service and logs in. */
public final class Profile {
    public static final String TOKEN_VARIABLE = "DELTAFEED_TOKEN";

    public static final String SECRET_VARIABLE = "DELTAFEED_CLIENT_SECRET";

    /** The provider seldom knows the secret of a recipient's client. */
    public static final String SECRET_TO_FILL_IN = "REPLACE_WITH_THE_CLIENT_SECRET";

    /** Clients insist on a token, even for a server that asks for none. */
    private static final String ANY_TOKEN = "not-needed";

    private Profile() {}

    /** The file's text. {@code givenToken} is used only if it has the hash of one of the recipient's tokens. */
    public static String json(Config config, Optional<String> recipientName, Optional<String> givenToken, Instant now) {

        ObjectNode profile = Json.MAPPER
                .createObjectNode()
                .put("shareCredentialsVersion", 1)
                .put("endpoint", endpointOf(config))
                .put("bearerToken", ANY_TOKEN);
        if (!config.access().open() || recipientName.isPresent()) {
            BearerToken token = longestLasting(recipient(config.access(), recipientName), givenToken, now);
            profile.put("bearerToken", token.plain().orElseThrow().value());
            token.expirationTime().ifPresent(time -> profile.put("expirationTime", time.toString()));
        }
        return profile.toPrettyString();
    }

    /** The recipient's login by OIDC, if it has one. */
    public static Optional<OidcConfig> oidcOf(Config config, Optional<String> recipientName) {
        return config.access().open()
                ? Optional.empty()
                : recipient(config.access(), recipientName).oidc();
    }

    /** The text of a version 2 file, with which a client gets its tokens from the issuer. It may ask the issuer where. */
    public static String json(Config config, OidcConfig oidc, Optional<String> clientSecret) {
        ObjectNode profile = Json.MAPPER
                .createObjectNode()
                .put("shareCredentialsVersion", 2)
                .put("type", "oauth_client_credentials")
                .put("endpoint", endpointOf(config))
                .put(
                        "tokenEndpoint",
                        oidc.profile()
                                .tokenEndpoint()
                                .orElseGet(() -> new Issuer(oidc.issuer()).tokenEndpoint())
                                .toString())
                .put("clientId", oidc.profile().clientId())
                .put("clientSecret", clientSecret.orElse(SECRET_TO_FILL_IN));
        oidc.profile().scope().ifPresent(scope -> profile.put("scope", scope));
        return profile.toPrettyString();
    }

    private static String endpointOf(Config config) {
        if (config.server().port() == 0 && config.server().publicUrl().isEmpty()) {
            throw ErrorCode.INVALID_CONFIGURATION.error(
                    "With 'port: 0' the address differs at each start. Set 'port' or 'publicUrl'.");
        }
        return config.server().endpointUrl();
    }

    private static Recipient recipient(AccessConfig access, Optional<String> name) {
        List<Recipient> all = access.recipients();
        if (name.isEmpty() && all.size() == 1) {
            return all.get(0);
        }
        String known = all.isEmpty()
                ? "The configuration has none."
                : all.stream().map(Recipient::name).collect(joining(", ", "The configuration has: ", "."));
        return all.stream()
                .filter(recipient -> recipient.name().equalsIgnoreCase(name.orElse(AccessConfig.ALL_SHARES_RECIPIENT)))
                .findFirst()
                .orElseThrow(
                        () -> ErrorCode.INVALID_REQUEST.error(name.map(text -> "There is no recipient '" + text + "'. ")
                                        .orElse("Name a recipient. ")
                                + known));
    }

    /** Of equals, the one listed last: while one token replaces another, that is the new one. */
    private static BearerToken longestLasting(Recipient recipient, Optional<String> givenToken, Instant now) {
        List<BearerToken> valid = recipient.tokens().stream()
                .filter(token -> token.isValidAt(now))
                .toList();
        if (recipient.tokens().isEmpty()) {
            throw ErrorCode.INVALID_REQUEST.error(recipient.name() + " has no bearer token: it logs in by OIDC alone.");
        } else if (valid.isEmpty()) {
            throw ErrorCode.INVALID_CONFIGURATION.error(
                    "Every token of " + recipient.name() + " has expired. Add one, or move its 'expirationTime'.");
        }
        return valid.stream()
                .map(token -> givenToken
                        .map(String::strip)
                        .filter(text -> BearerToken.hash(text).equals(token.sha256()))
                        .map(text -> new BearerToken(
                                token.sha256(), Optional.of(new Secret(text)), token.expirationTime(), token.name()))
                        .orElse(token))
                .filter(token -> token.plain().isPresent())
                .reduce((earlier, later) -> end(later).isBefore(end(earlier)) ? earlier : later)
                .orElseThrow(
                        () -> ErrorCode.INVALID_REQUEST.error("The configuration has only the hash of the token of "
                                + recipient.name() + ". Set " + TOKEN_VARIABLE + " to the token with that hash."));
    }

    private static Instant end(BearerToken token) {
        return token.expirationTime().orElse(Instant.MAX);
    }
}
