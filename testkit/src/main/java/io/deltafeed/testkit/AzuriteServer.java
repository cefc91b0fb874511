package io.deltafeed.testkit;

import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;

/**
 * Microsoft's emulator of the blob service, on loopback. Tests need {@code azurite-blob} on the PATH or in {@code
 * -Dazurite-blob}: {@code @EnabledIf(AzuriteServer.INSTALLED)}.
 */
public final class AzuriteServer implements AutoCloseable {
    public static final String INSTALLED = "io.deltafeed.testkit.AzuriteServer#isInstalled";
    public static final String ACCOUNT = "testaccount";
    public static final String KEY = Base64.getEncoder().encodeToString("test-key".getBytes(StandardCharsets.UTF_8));

    private final int port = ServerProcess.freePort();
    private final boolean secure;
    private final ServerProcess process;

    /** Starts it with these options of {@code azurite-blob} added. */
    public AzuriteServer(Path folder, String... options) {
        List<String> command = new ArrayList<>(List.of(options));
        secure = command.contains("--cert");
        command.add(0, ServerProcess.find("azurite-blob").orElseThrow().toString());
        command.addAll(List.of("--blobHost", "127.0.0.1", "--blobPort", Integer.toString(port)));
        command.addAll(List.of("--inMemoryPersistence", "--disableTelemetry", "--silent"));
        process = new ServerProcess(command, Map.of("AZURITE_ACCOUNTS", ACCOUNT + ":" + KEY), folder);
        process.await(() -> ServerProcess.accepts(port));
    }

    public static boolean isInstalled() {
        return ServerProcess.find("azurite-blob").isPresent();
    }

    public URI endpoint() {
        return URI.create((secure ? "https" : "http") + "://127.0.0.1:" + port + "/" + ACCOUNT);
    }

    @Override
    public void close() {
        process.close();
    }
}
