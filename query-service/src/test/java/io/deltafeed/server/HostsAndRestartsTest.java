package io.deltafeed.server;

import static io.deltafeed.server.TestServer.share;
import static io.deltafeed.server.TestServer.table;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import io.deltafeed.config.Config;
import io.deltafeed.config.ServerConfig;
import io.deltafeed.testkit.Corpus;
import io.deltafeed.testkit.TestLog;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HostsAndRestartsTest {
    private static final String PENDING = "deltafeed_configuration_restart_pending";

    @TempDir
    Path folder;

    /** The JDK's client does not let a caller set this header. */
    private static int statusFor(QueryService service, String path, String host) throws IOException {
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), service.port())) {
            socket.getOutputStream()
                    .write("GET %s HTTP/1.1\r\nHost: %s\r\nAuthorization: Bearer %s\r\nConnection: close\r\n\r\n"
                            .formatted(path, host, TestServer.TOKEN)
                            .getBytes(UTF_8));
            return Integer.parseInt(new String(socket.getInputStream().readAllBytes(), UTF_8).substring(9, 12));
        }
    }

    @Test
    void withoutTokensEveryRouteAnswersOnlyToLoopbackAndThePublicUrl() throws IOException {
        String yaml = "port: 0\npublicUrl: https://Lake.test:8443/x\nshares:\n"
                + share("lake", table("t", Corpus.unpack("orders", folder), "accessModes: [url, rows]"));
        try (QueryService service = QueryService.start(Config.parse(yaml))) {
            Client client = new Client(service.config().server().listenerUrl() + "/delta-sharing", "any", "lake");
            String file = client.query("t", Map.of()).files().get(0).path("url").asString();
            List<String> paths = List.of(
                    "/delta-sharing/shares",
                    "/delta-sharing" + client.path("t", "/rows?snapshot=true"),
                    file.substring(file.indexOf("/delta-sharing")),
                    "/actuator/health",
                    "/actuator/prometheus");

            for (String path : paths) {
                for (String host : List.of("localhost:1", "127.0.0.1", "[::1]:8080", "lake.test")) {
                    assertThat(statusFor(service, path, host)).as(host + path).isEqualTo(200);
                }
                for (String host : List.of("page.test", "localhost.page.test", "lake.test.page.test:8443")) {
                    assertThat(statusFor(service, path, host)).as(host + path).isEqualTo(403);
                }
            }
            service.reload(Config.parse(yaml + "authorization: {bearerToken: " + TestServer.TOKEN + "}"));
            assertThat(statusFor(service, paths.get(0), "page.test")).isEqualTo(200);
        }
    }

    @Test
    void aSettingOfTheListenerChangesNothingUntilARestartAndTheGaugeSaysSo() {
        try (TestServer server = new TestServer("")) {
            ServerConfig started = server.service().config().server();
            for (String setting : List.of(
                    "host: localhost\npublicUrl: http://localhost:1",
                    "endpoint: /new\npublicUrl: http://localhost:1/new",
                    "ssl: {selfSigned: true}\npublicUrl: https://localhost:1",
                    "limits: {responsesPerRecipient: 1}",
                    "requestTimeoutSeconds: 1")) {
                server.serve(setting);
                assertThat(server.service().config().server()).as(setting).isEqualTo(started);
                assertThat(server.metric(PENDING)).as(setting).isOne();

                server.serve("queryTablePageSizeLimit: 7");
                assertThat(server.metric(PENDING)).isZero();
            }
            server.serve("publicUrl: https://lake.test");
            assertThat(server.service().config().server().endpointUrl()).isEqualTo("https://lake.test/delta-sharing");
        }
    }

    @Test
    void aListOfFilesEndsWhenItsTokenDoes() throws IOException {
        TestLog.create(folder).append(60_000);
        TestServer server = TestServer.shared();
        String shares = "shares:\n" + share("lake", table("t", folder, "historyShared: true"));
        Client acme = server.serve(shares + "recipients: [{name: acme, bearerToken: a-token, shares: [lake]}]")
                .withToken("a-token");

        try (Stalled cut = Stalled.get(acme, acme.path("t", "/changes?startingVersion=0"))) {
            assertThat(cut.response().statusCode()).isEqualTo(200);
            server.serve(shares);
            assertThatIOException().isThrownBy(cut.response().body()::readAllBytes);
        }
    }
}
