package io.deltafeed.sharing;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Json;
import io.deltafeed.core.Secret;
import io.deltafeed.core.Timestamps;
import io.deltafeed.remote.OAuthClient;
import io.deltafeed.remote.PinnedHttp;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Optional;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;

/**
 * What a profile file says. It has either a token or a client.
 *
 * @param endpoint without a slash at its end
 */
record ShareProfile(URI endpoint, Optional<Secret> token, Optional<OAuthClient> client, Optional<Instant> expiration) {
    private static final int MAX_BYTES = 1 << 20;

    /** Fails with {@code INVALID_CONFIGURATION}. No error quotes the file, since any part of it may be the token. */
    static ShareProfile read(Path file) {
        Fields fields = new Fields(file, parse(file));
        long version = fields.json().path("shareCredentialsVersion").asLong(-1);
        if (version != 1 && version != 2) {
            throw invalid(
                    file,
                    version < 0
                            ? "has no shareCredentialsVersion, so it is no Delta Sharing profile"
                            : "has a shareCredentialsVersion other than 1 or 2, which deltafeed does not know");
        }
        URI endpoint = fields.url("endpoint");
        if (endpoint.getRawQuery() != null) {
            throw invalid(file, "has a ? in its endpoint");
        }
        URI base = URI.create(endpoint.toString().replaceFirst("/+$", ""));
        Optional<Instant> expiration = fields.optional("expirationTime")
                .map(text -> Timestamps.parse(text)
                        .orElseThrow(() ->
                                invalid(file, "has an expirationTime that is no time such as " + Timestamps.EXAMPLE)));
        return switch (fields.optional("type").orElse("bearer_token")) {
            case "bearer_token" -> new ShareProfile(base, Optional.of(fields.token()), Optional.empty(), expiration);
            case "oauth_client_credentials" ->
                new ShareProfile(base, Optional.empty(), Optional.of(fields.client()), expiration);
            default ->
                throw invalid(
                        file,
                        "has a type other than bearer_token or oauth_client_credentials. Ask the share's provider for one of those");
        };
    }

    private static JsonNode parse(Path file) {
        // Reading a pipe could wait for ever, and would work only once.
        if (!Files.isRegularFile(file)) {
            throw invalid(file, Files.exists(file) ? "is not a regular file" : "does not exist");
        }
        try (InputStream in = Files.newInputStream(file)) {
            byte[] bytes = in.readNBytes(MAX_BYTES + 1);
            if (bytes.length > MAX_BYTES) {
                throw invalid(file, "has more than " + MAX_BYTES + " bytes, so it is no Delta Sharing profile");
            }
            return Json.MAPPER.readTree(bytes);
        } catch (JacksonException e) {
            String place = e.getLocation() == null
                    ? ""
                    : ", near line " + e.getLocation().getLineNr();
            throw invalid(file, "is not valid JSON" + place + ". Save it just as the provider gave it");
        } catch (AccessDeniedException e) {
            throw invalid(file, "may not be read by this user");
        } catch (IOException e) {
            throw invalid(file, "cannot be read: " + e.getMessage());
        }
    }

    private static DeltafeedException invalid(Path file, String complaint) {
        return ErrorCode.INVALID_CONFIGURATION.error("The profile file " + file + " " + complaint + ".");
    }

    private record Fields(Path file, JsonNode json) {
        Optional<String> optional(String name) {
            return Optional.of(json.path(name).asString("").strip()).filter(text -> !text.isEmpty());
        }

        String text(String name) {
            return optional(name).orElseThrow(() -> invalid(file, "has no " + name));
        }

        URI url(String name) {
            return PinnedHttp.parse(text(name))
                    .filter(url -> url.getRawFragment() == null)
                    .orElseThrow(() -> invalid(
                            file,
                            "must have a URL as its " + name
                                    + ": one that starts with https:// or http://, and has no login in it"));
        }

        Secret token() {
            Secret token = new Secret(text("bearerToken"));
            if (!token.fitsHeader()) {
                throw invalid(file, "has a bearerToken that is not printable ASCII on one line");
            }
            return token;
        }

        OAuthClient client() {
            URI tokenEndpoint = url("tokenEndpoint");
            if (tokenEndpoint.getHost() == null) {
                throw invalid(file, "has a tokenEndpoint whose host is no valid name");
            }
            return new OAuthClient(
                    tokenEndpoint,
                    text("clientId"),
                    new Secret(text("clientSecret")),
                    optional("scope").orElse(""));
        }
    }
}
