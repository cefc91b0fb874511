package io.deltafeed.server.login;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.stream.Collectors.toSet;

import io.deltafeed.config.AccessConfig;
import io.deltafeed.config.BearerToken;
import io.deltafeed.config.Config;
import io.deltafeed.config.Recipient;
import io.deltafeed.config.ShareConfig;
import io.deltafeed.server.http.Refusal;
import java.security.MessageDigest;
import java.time.Clock;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Tells a request's recipient from its {@code Authorization} header, under one configuration. */
public final class Logins {
    private static final String BEARER = "Bearer ";

    private final AccessConfig access;
    private final OidcLogins oidc;
    private final Clock clock;
    private final Recipient anyone;

    public Logins(Config config, Issuers issuers, Clock clock) {
        this.access = config.access();
        this.oidc = new OidcLogins(access, issuers, clock);
        this.clock = clock;
        this.anyone = new Recipient(
                "anonymous",
                List.of(),
                config.shares().stream().map(ShareConfig::name).collect(toSet()));
    }

    /** Refuses with 401 unless the header has a recipient's token, or with 503 if its issuer's keys cannot be had. */
    public Login of(@Nullable String authorization) {
        if (access.open()) {
            return new Login(anyone, Optional.empty(), Optional.empty());
        }
        String token = tokenIn(authorization);
        byte[] hash = hashOf(token);
        Login found = null;
        for (Recipient recipient : access.recipients()) {
            Optional<String> name = nameAmong(recipient.tokens(), hash);
            found = name.isPresent() ? new Login(recipient, Optional.empty(), name) : found;
        }
        return found != null
                ? found
                : oidc.of(token).orElseThrow(() -> Refusal.of(401, "The bearer token is not valid."));
    }

    /** For a response under way. An issuer's token lasts minutes, so the response may outlast it, but not its grant. */
    public Login again(Login earlier, @Nullable String authorization) {
        return access.recipients().stream()
                .filter(recipient -> earlier.subject().isPresent()
                        && recipient.oidc().equals(earlier.recipient().oidc()))
                .findFirst()
                .map(recipient -> new Login(recipient, earlier.subject(), Optional.empty()))
                .orElseGet(() -> of(authorization));
    }

    /** Metrics name every table, so they are for their own token, and for the one that sees every share anyway. */
    public void requireForMetrics(@Nullable String authorization) {
        if (access.open() && access.metricsTokens().isEmpty()) {
            return;
        }
        boolean allowed = nameAmong(access.metricsTokens(), hashOf(tokenIn(authorization)))
                        .isPresent()
                || of(authorization).recipient().name().equals(AccessConfig.ALL_SHARES_RECIPIENT);
        if (!allowed) {
            throw Refusal.of(403, "Metrics need the token that the configuration has under 'metrics'.");
        }
    }

    private static String tokenIn(@Nullable String authorization) {
        if (authorization == null || !authorization.regionMatches(true, 0, BEARER, 0, BEARER.length())) {
            throw Refusal.of(401, "The request needs the header 'Authorization: Bearer <token>'.");
        }
        return authorization.substring(BEARER.length()).strip();
    }

    private static byte[] hashOf(String token) {
        return BearerToken.hash(token).value().getBytes(US_ASCII);
    }

    /** Compares hashes, in constant time. Only someone who has a token learns that it has expired. */
    private Optional<String> nameAmong(List<BearerToken> candidates, byte[] hash) {
        Optional<String> name = Optional.empty();
        for (int index = 0; index < candidates.size(); index++) {
            BearerToken token = candidates.get(index);
            if (MessageDigest.isEqual(token.sha256().value().getBytes(US_ASCII), hash)) {
                if (!token.isValidAt(clock.instant())) {
                    throw Refusal.of(401, "The bearer token has expired. Ask the provider for a new profile file.");
                }
                name = Optional.of(token.name().orElse("#" + (index + 1)));
            }
        }
        return name;
    }
}
