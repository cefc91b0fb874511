package io.deltafeed.server;

import java.io.IOException;
import java.io.InputStream;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;

/** A response whose headers have come, and whose body nobody reads yet. Closing it drops the connection. */
record Stalled(HttpResponse<InputStream> response) implements AutoCloseable {
    /** Their lines are more than the socket buffers hold, and their commit more than the server caches. */
    static final int MANY_FILES = 40_000;

    static Stalled get(Client client, String path) {
        return new Stalled(
                Client.send(client.request(path), BodyHandlers.ofInputStream()).join());
    }

    @Override
    public void close() throws IOException {
        response.body().close();
    }
}
