package io.deltafeed.catalog;

import io.deltafeed.config.CatalogName;
import io.deltafeed.config.UnityCatalogConfig;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Json;
import io.deltafeed.core.Secret;
import io.deltafeed.remote.ClientCredentials;
import io.deltafeed.remote.HttpClients;
import io.deltafeed.remote.Peer;
import io.deltafeed.remote.Remote;
import io.deltafeed.remote.RemoteReply;
import java.net.URI;
import java.net.http.HttpRequest;
import java.time.InstantSource;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Sends Unity Catalog's requests with its login, and names their failures. Thread-safe. */
final class UnityHttp {
    private static final String[] ERROR_CODES = {"/error_code", "/error/type"};

    private final UnityCatalogConfig config;
    private final Remote remote;
    private final Optional<ClientCredentials> client;

    UnityHttp(UnityCatalogConfig config, HttpClients clients, InstantSource clock) {
        this.config = config;
        Peer peer = new Peer(
                "catalog",
                config.url(),
                "unityCatalog",
                config.caFile(),
                ErrorCode.CATALOG_UNAVAILABLE,
                ErrorCode.CATALOG_DENIED);
        this.remote = new Remote(peer, clients);
        this.client = config.login().orElse(null) instanceof UnityCatalogConfig.Client given
                ? Optional.of(new ClientCredentials(
                        given.client(),
                        peer,
                        "Correct tokenEndpoint, clientId, clientSecret or scope under unityCatalog.",
                        clients,
                        clock))
                : Optional.empty();
    }

    RemoteReply get(String path) {
        return send(request(path));
    }

    RemoteReply send(String method, String path, Map<String, Object> body) {
        return send(request(path)
                .header("Content-Type", "application/json")
                .method(method, HttpRequest.BodyPublishers.ofString(Json.MAPPER.writeValueAsString(body))));
    }

    /** The body of a success, or the failure that any other answer means. */
    JsonNode require(RemoteReply answer, CatalogName subject) {
        if (answer.isOk()) {
            return answer.body();
        }
        String summary = answer.summary(ERROR_CODES);
        if (answer.status() == 401) {
            throw denied("refuses the login, with " + summary + ". Correct the login under unityCatalog.");
        } else if (refusesLogin(answer)) {
            throw denied(
                    "refuses the login, with " + summary + ". The token may be wrong or have expired: correct the"
                            + " login under unityCatalog. If it is right, check unityCatalog.url and the workspace's IP access list.");
        } else if (answer.status() == 403) {
            throw denied("refuses access to " + subject + ", with " + summary
                    + ". Grant USE CATALOG, USE SCHEMA and SELECT; on Databricks also EXTERNAL USE SCHEMA.");
        } else if (Stream.of(ERROR_CODES)
                .allMatch(code -> answer.body().at(code).isMissingNode())) {
            throw denied("answers with " + summary + ", and not as Unity Catalog does. Correct unityCatalog.url.");
        } else if (answer.status() == 404) {
            throw ErrorCode.TABLE_NOT_FOUND.error(
                    "The catalog does not have " + subject + ". Check the name, and that the login may see it.");
        }
        throw denied(
                "refuses a request about " + subject + ", with " + summary + ". The catalog's own log has the reason.");
    }

    /**
     * Databricks turns a bad token away before the catalog sees it, with 400 or 403 too. The catalog's own refusals
     * have a name as their code, and those have a number or none.
     */
    static boolean refusesLogin(RemoteReply answer) {
        return answer.status() == 401
                || ((answer.status() == 400 || answer.status() == 403)
                        && answer.namedCode(ERROR_CODES).isEmpty());
    }

    /** @param complaint goes on from the catalog's address */
    DeltafeedException denied(String complaint) {
        return ErrorCode.CATALOG_DENIED.error("The catalog at " + config.url() + " " + complaint);
    }

    private HttpRequest.Builder request(String path) {
        return HttpRequest.newBuilder(URI.create(config.url() + UnityCatalogConfig.API_PATH + path))
                .header("Accept", "application/json");
    }

    private RemoteReply send(HttpRequest.Builder request) {
        Optional<Secret> token = config.login().orElse(null) instanceof UnityCatalogConfig.Token fixed
                ? Optional.of(fixed.token())
                : client.map(ClientCredentials::token);
        RemoteReply answer = sendWith(token, request);
        if (refusesLogin(answer) && client.isPresent() && client.get().giveUp(token.orElseThrow())) {
            return sendWith(client.map(ClientCredentials::token), request);
        }
        return answer;
    }

    private RemoteReply sendWith(Optional<Secret> token, HttpRequest.Builder request) {
        token.ifPresent(secret -> request.setHeader("Authorization", "Bearer " + secret.value()));
        return remote.send(request);
    }
}
