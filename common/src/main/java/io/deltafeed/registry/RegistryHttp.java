package io.deltafeed.registry;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.remote.Peer;
import io.deltafeed.remote.Remote;
import io.deltafeed.remote.RemoteReply;
import java.net.URI;
import java.net.http.HttpRequest;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Sends a registry's requests, and names each failure that is not about a schema. Thread-safe. */
final class RegistryHttp {
    private static final String MEDIA_TYPE = "application/vnd.schemaregistry.v1+json";
    private static final Set<Integer> ABOUT_THE_SCHEMA = Set.of(404, 409, 422);

    private final RegistryConfig config;
    private final Remote remote;

    RegistryHttp(RegistryConfig config) {
        this.config = config;
        this.remote = new Remote(new Peer(
                "schema registry",
                config.url(),
                "schemaRegistry",
                config.caFile(),
                ErrorCode.REGISTRY_UNAVAILABLE,
                ErrorCode.REGISTRY_DENIED));
    }

    /** A GET, or a POST if there is a body. */
    RemoteReply send(String path, @Nullable JsonNode body) {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(config.url() + path))
                .header("Accept", MEDIA_TYPE + ", application/json");
        config.headers().forEach((name, value) -> request.setHeader(name, value.value()));
        if (body != null) {
            request.setHeader("Content-Type", MEDIA_TYPE).POST(HttpRequest.BodyPublishers.ofString(body.toString()));
        }
        RemoteReply answer = remote.send(request);
        int status = answer.status();
        boolean isList = status == 200 && answer.body().isArray();
        if (status == 401 || status == 403) {
            throw ErrorCode.REGISTRY_DENIED.error(
                    "The schema registry at %s refuses the login, or what it may do, with HTTP %d. Correct the login under schemaRegistry."
                            .formatted(config.url(), status));
        } else if (!answer.isOk()
                && !isList
                && !(ABOUT_THE_SCHEMA.contains(status) && answer.body().has("error_code"))) {
            throw notARegistry(status);
        }
        return answer;
    }

    DeltafeedException notARegistry(int status) {
        return ErrorCode.REGISTRY_DENIED.error(
                "%s answers with HTTP %d, and not as a schema registry does. Correct schemaRegistry.url; Apicurio's ends in /apis/ccompat/v7."
                        .formatted(config.url(), status));
    }
}
