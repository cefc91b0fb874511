package io.deltafeed.remote;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.deltafeed.core.Secret;
import java.net.URLEncoder;
import java.net.http.HttpRequest;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Gets an OAuth token with a client's id and secret, and keeps it until shortly before its end. Thread-safe. */
public final class ClientCredentials {
    private static final Duration MARGIN = Duration.ofMinutes(1);
    private static final long ASSUMED_SECONDS = 300;

    /** A refusal that no token mends, as of this machine's address, must not cost a new token for each call. */
    private static final Duration BETWEEN_REPLACEMENTS = Duration.ofSeconds(10);

    private record Token(Secret value, Instant renewal) {}

    private final OAuthClient client;
    private final Peer peer;
    private final String remedy;
    private final Remote endpoint;
    private final InstantSource clock;
    private volatile @Nullable Token token;

    // Guarded by this.
    private Instant nextReplacement = Instant.MIN;

    /**
     * @param service the one that the tokens are for, whose certificates and error codes hold for their endpoint too
     * @param remedy a sentence that says what to do about a refused login
     */
    public ClientCredentials(
            OAuthClient client, Peer service, String remedy, HttpClients clients, InstantSource clock) {
        this.remedy = remedy;
        this.peer = service.beside("token endpoint", client.tokenEndpoint());
        this.client = client;
        this.clock = clock;
        this.endpoint = new Remote(peer, clients);
    }

    /** Callers do not wait for each other, or a silent endpoint would cost each of them its timeout in turn. */
    public Secret token() {
        Token known = token;
        if (known == null || !clock.instant().isBefore(known.renewal())) {
            known = request();
            token = known;
        }
        return known.value();
    }

    /** Drops a token that has been refused before its time. Returns whether the next token will be another. */
    public synchronized boolean giveUp(Secret refused) {
        Token known = token;
        if (known == null || !known.value().equals(refused)) {
            return true;
        } else if (clock.instant().isBefore(nextReplacement)) {
            return false;
        }
        nextReplacement = clock.instant().plus(BETWEEN_REPLACEMENTS);
        token = null;
        return true;
    }

    private Token request() {
        String login = encode(client.id()) + ":" + encode(client.secret().value());
        Instant asked = clock.instant();
        RemoteReply answer = endpoint.send(HttpRequest.newBuilder(client.tokenEndpoint())
                .header("Authorization", "Basic " + Base64.getEncoder().encodeToString(login.getBytes(UTF_8)))
                .header("Content-Type", "application/x-www-form-urlencoded")
                .POST(HttpRequest.BodyPublishers.ofString("grant_type=client_credentials"
                        + (client.scope().isEmpty() ? "" : "&scope=" + encode(client.scope())))));
        Secret value = new Secret(answer.body().path("access_token").stringValue(""));
        if (!answer.isOk() || !value.fitsHeader()) {
            throw peer.denied()
                    .error("The token endpoint at " + client.tokenEndpoint()
                            + " gives no token: it answers " + answer.summary("/error")
                            + ". " + remedy);
        }
        Duration lifetime = Duration.ofSeconds(answer.body().path("expires_in").asLong(ASSUMED_SECONDS));
        return new Token(value, asked.plus(lifetime).minus(Collections.min(List.of(MARGIN, lifetime.dividedBy(2)))));
    }

    private static String encode(String text) {
        return URLEncoder.encode(text, UTF_8);
    }
}
