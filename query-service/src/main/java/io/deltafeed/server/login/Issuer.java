package io.deltafeed.server.login;

import com.nimbusds.jose.jwk.JWKSet;
import io.deltafeed.config.OidcConfig;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Json;
import io.deltafeed.remote.Peer;
import io.deltafeed.remote.Remote;
import io.deltafeed.remote.RemoteReply;
import java.net.URI;
import java.net.http.HttpRequest;
import java.text.ParseException;
import tools.jackson.databind.JsonNode;

/** The calls to one OpenID Connect issuer. Each fails with {@code ISSUER_UNAVAILABLE}. Thread-safe. */
public final class Issuer {
    private final OidcConfig.Issuer config;
    private final Remote remote;

    public Issuer(OidcConfig.Issuer config) {
        this.config = config;
        this.remote = new Remote(new Peer(
                "issuer",
                config.url(),
                "oidc",
                config.caFile(),
                ErrorCode.ISSUER_UNAVAILABLE,
                ErrorCode.ISSUER_UNAVAILABLE));
    }

    /** Where a client gets its tokens. */
    public URI tokenEndpoint() {
        return announced("token_endpoint", "tokenEndpoint");
    }

    /** How many public keys it has now. */
    public int countKeys() {
        return keys().size();
    }

    JWKSet keys() {
        URI url = config.jwksUrl().orElseGet(() -> announced("jwks_uri", "jwksUrl"));
        try {
            return JWKSet.parse(get(url).toString()).toPublicJWKSet();
        } catch (ParseException | ClassCastException | IllegalArgumentException e) {
            throw unusable("has no set of keys at " + url);
        }
    }

    /** @param key the setting that can stand in for that field */
    private URI announced(String field, String key) {
        JsonNode document = get(URI.create(config.url() + "/.well-known/openid-configuration"));
        String name = document.path("issuer").stringValue("");
        if (!config.isCalled(name)) {
            throw unusable("calls itself " + Json.MAPPER.writeValueAsString(name)
                    + ". Set 'issuer' to the name that its tokens have");
        }
        try {
            URI url = URI.create(document.path(field).stringValue(""));
            HttpRequest.newBuilder(url);
            if (isSecure(config.url()) && !isSecure(url)) {
                throw unusable("names a " + field + " without https");
            }
            return url;
        } catch (IllegalArgumentException e) {
            throw unusable("names no " + field + ". Set '" + key + "' under 'oidc'");
        }
    }

    private JsonNode get(URI url) {
        RemoteReply answer =
                remote.send(HttpRequest.newBuilder(url).header("Accept", "application/json, application/jwk-set+json"));
        if (!answer.isOk()) {
            throw unusable("answers " + url + " with " + answer.summary()
                    + ", and not as an issuer does. Correct 'issuer' under 'oidc'");
        }
        return answer.body();
    }

    private static boolean isSecure(URI url) {
        return url.getScheme().equalsIgnoreCase("https");
    }

    private DeltafeedException unusable(String complaint) {
        return ErrorCode.ISSUER_UNAVAILABLE.error("The issuer at " + config.url() + " " + complaint + ".");
    }
}
