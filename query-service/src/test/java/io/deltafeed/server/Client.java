package io.deltafeed.server;

import static java.net.http.HttpRequest.BodyPublishers.noBody;
import static java.net.http.HttpRequest.BodyPublishers.ofString;

import io.deltafeed.core.Json;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandler;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** A Delta Sharing client that keeps each reply's status and headers. Tables are in the schema {@code default}. */
record Client(String endpoint, String share, Map<String, String> headers) {
    static final String DELTA = "responseformat=delta;readerfeatures=deletionVectors,columnMapping,"
            + "typeWidening,typeWidening-preview,variantType,variantShredding,variantShredding-preview";

    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    Client(String endpoint, String token, String share) {
        this(endpoint, share, Map.of("Authorization", "Bearer " + token));
    }

    /** With no token, as clients fetch files. */
    static Client anonymous() {
        return new Client("", "", Map.of());
    }

    Client with(String header, String value) {
        Map<String, String> more = new HashMap<>(headers);
        more.put(header, value);
        return new Client(endpoint, share, more);
    }

    Client withToken(String token) {
        return with("Authorization", "Bearer " + token);
    }

    Client capable(String capabilities) {
        return with("delta-sharing-capabilities", capabilities);
    }

    Client in(String otherShare) {
        return new Client(endpoint, otherShare, headers);
    }

    String path(String table, String route) {
        return "/shares/" + share + "/schemas/default/tables/" + table + route;
    }

    Reply changes(String table, String query) {
        return get(path(table, "/changes?" + query));
    }

    Reply rows(String table, String query) {
        return get(path(table, "/rows?" + query));
    }

    Reply query(String table, Map<String, ?> body) {
        return post(path(table, "/query"), Json.MAPPER.writeValueAsString(body));
    }

    Reply get(String table, String route) {
        return get(path(table, route));
    }

    Reply get(String pathOrUrl) {
        return getLater(pathOrUrl).join();
    }

    CompletableFuture<Reply> getLater(String pathOrUrl) {
        return send(request(pathOrUrl), BodyHandlers.ofByteArray()).thenApply(Reply::new);
    }

    Reply head(String pathOrUrl) {
        return send(request(pathOrUrl).method("HEAD", noBody()));
    }

    Reply post(String path, String body) {
        return send(request(path).POST(ofString(body)));
    }

    HttpRequest.Builder request(String pathOrUrl) {
        HttpRequest.Builder request =
                HttpRequest.newBuilder(URI.create(pathOrUrl.startsWith("/") ? endpoint + pathOrUrl : pathOrUrl));
        headers.forEach(request::header);
        return request;
    }

    static Reply send(HttpRequest.Builder request) {
        return new Reply(send(request, BodyHandlers.ofByteArray()).join());
    }

    static <T> CompletableFuture<HttpResponse<T>> send(HttpRequest.Builder request, BodyHandler<T> body) {
        return HTTP.sendAsync(request.build(), body);
    }
}
