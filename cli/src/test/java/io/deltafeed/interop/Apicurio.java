package io.deltafeed.interop;

import io.deltafeed.broker.Loopback;
import io.deltafeed.testkit.ServerProcess;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** A real schema registry, which holds every subject to {@code BACKWARD}. It ends with the JVM. */
final class Apicurio {
    static final String ADDRESS = start();
    static final String URL = ADDRESS + "/apis/ccompat/v7";
    static final String SETTINGS = "schemaRegistry: {url: \"" + URL + "\"}";

    private Apicurio() {}

    private static String start() {
        int port = Loopback.freePort();
        String jar = Programs.HOME
                .resolve("registry/apicurio-registry-app-2.6.13.Final-runner.jar")
                .toString();
        new ServerProcess(
                        List.of(
                                Programs.JAVA,
                                "-Xmx256m",
                                "-XX:TieredStopAtLevel=1",
                                "-Dquarkus.http.host=127.0.0.1",
                                "-Dquarkus.http.port=" + port,
                                "-jar",
                                jar),
                        Map.of(),
                        Path.of("target/apicurio"))
                .await(() -> Programs.send(
                                "PUT",
                                "http://127.0.0.1:" + port + "/apis/ccompat/v7/config",
                                Map.of("compatibility", "BACKWARD"))
                        == 200);
        return "http://127.0.0.1:" + port;
    }
}
