package io.deltafeed.soak;

import io.deltafeed.broker.Loopback;
import io.deltafeed.testkit.DeltafeedProcess;
import io.deltafeed.testkit.FakeShare;
import io.deltafeed.testkit.ServerProcess;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A partner's sharing server as a process, which shares one table as {@code partner.default.NAME}. Its URLs expire quickly. */
final class Provider implements AutoCloseable {
    private static final String TOKEN = "the-partners-token";

    private final Path folder;
    private final int port = Loopback.freePort();
    private DeltafeedProcess server;

    Provider(Path folder) {
        this.folder = folder;
    }

    /** Starts the server, and gives the table's location for its recipient. */
    String share(String name, String location) {
        try {
            Files.writeString(Files.createDirectories(folder).resolve("deltafeed.yaml"), """
                    port: %d
                    signingKey: the partner's signing key
                    authorization: {bearerToken: %s}
                    preSignedUrlTimeoutSeconds: 3
                    shares: [{name: partner, schemas: [{name: default, tables: [{name: %s, location: '%s', historyShared: true}]}]}]
                    """.formatted(
                            port, TOKEN, name, location));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        start();
        return FakeShare.profile(folder.resolve("partner.share"), "http://127.0.0.1:" + port + "/delta-sharing", TOKEN)
                + "#partner.default." + name;
    }

    /** Does nothing while it runs. */
    void start() {
        if (server == null) {
            server = DeltafeedProcess.in(folder).start("serve");
            Deployment.await().until(() -> ServerProcess.accepts(port));
        }
    }

    /** Kills the server, if it runs. */
    @Override
    public void close() {
        if (server != null) {
            server.close();
            server = null;
        }
    }
}
