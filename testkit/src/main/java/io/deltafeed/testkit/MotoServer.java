package io.deltafeed.testkit;

import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * moto on loopback, which stands in for AWS Glue and takes any keys. Tests need {@code moto_server} on the PATH or in
 * {@code -Dmoto_server}: {@code @EnabledIf(MotoServer.INSTALLED)}.
 */
public final class MotoServer implements AutoCloseable {
    public static final String INSTALLED = "io.deltafeed.testkit.MotoServer#isInstalled";

    private final int port = ServerProcess.freePort();
    private final ServerProcess process;

    public MotoServer(Path folder) {
        String program = ServerProcess.find("moto_server").orElseThrow().toString();
        process = new ServerProcess(List.of(program, "-H", "127.0.0.1", "-p", String.valueOf(port)), Map.of(), folder);
        process.await(() -> ServerProcess.accepts(port));
    }

    public static boolean isInstalled() {
        return ServerProcess.find("moto_server").isPresent();
    }

    public URI endpoint() {
        return URI.create("http://127.0.0.1:" + port);
    }

    @Override
    public void close() {
        process.close();
    }
}
