package io.deltafeed.config;

import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * Where the query service listens, and how it answers.
 *
 * @param port 0 picks a free one
 * @param endpoint the routes' prefix: empty, or with a slash at its start and none at its end
 * @param publicUrl without the endpoint, and without a slash at its end
 */
public record ServerConfig(
        String host,
        int port,
        String endpoint,
        Optional<String> publicUrl,
        Optional<TlsConfig> tls,
        Queries queries,
        Limits limits) {

    public record Queries(
            boolean evaluateJsonPredicateHints,
            int maxFilesPerPage,
            Duration pageTokenLifetime,
            Duration refreshTokenLifetime,
            Duration credentialLifetime) {}

    /**
     * What clients may hold.
     *
     * @param waitingRequests absent for as many as suit the heap
     * @param spillBytes of the spill files of all requests, if the disk has that much room
     * @param clientTimeout a client that sends or takes nothing for this long is dropped
     */
    public record Limits(
            int responsesPerRecipient, Optional<Integer> waitingRequests, long spillBytes, Duration clientTimeout) {}

    /** The endpoint as clients reach it: what a profile file holds, and how local files' URLs begin. */
    public String endpointUrl() {
        return publicUrl.orElseGet(this::listenerUrl) + endpoint;
    }

    /** This listener, as a client on the same machine reaches it. */
    public String listenerUrl() {
        String name = host.equals("0.0.0.0") || host.equals("::") ? "localhost" : host;
        return (tls.isPresent() ? "https://" : "http://") + (name.contains(":") ? "[" + name + "]" : name) + ":" + port;
    }

    /**
     * These settings, except for those that a running listener cannot change. While a new address waits for a restart,
     * {@code publicUrl} waits too, since it would send clients to that address.
     */
    public ServerConfig withListenerOf(ServerConfig running) {
        return new ServerConfig(
                running.host,
                running.port,
                running.endpoint,
                listenerAddress().equals(running.listenerAddress()) ? publicUrl : running.publicUrl,
                running.tls,
                queries,
                running.limits);
    }

    private List<Object> listenerAddress() {
        return List.of(host, port, endpoint, tls.isPresent());
    }

    ServerConfig withPort(int port) {
        return new ServerConfig(host, port, endpoint, publicUrl, tls, queries, limits);
    }
}
