package io.deltafeed.interop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.nimbusds.jwt.PlainJWT;
import com.nimbusds.jwt.SignedJWT;
import io.deltafeed.broker.Loopback;
import io.deltafeed.cli.Commands;
import io.deltafeed.config.Config;
import io.deltafeed.core.Json;
import io.deltafeed.server.QueryService;
import io.deltafeed.testkit.ServerProcess;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** Logins with the tokens of a real Keycloak, by the profile that deltafeed writes. */
class KeycloakRun {
    private static final int PORT = Loopback.freePort();
    private static final String ADDRESS = "http://127.0.0.1:" + PORT;
    private static final String SECRET = "the-client-secret";
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    @Test
    void itsTokensLogInUntilTheyAreWrongAndItsKeysMayRotate(@TempDir Path folder) throws Exception {
        int port = Loopback.freePort();
        Path file = Files.writeString(folder.resolve("deltafeed.yaml"), """
                port: %1$s
                shares: [{name: sales}]
                recipients:
                - {name: acme, shares: [sales], oidc: {issuer: '%2$s/realms/ours', audience: deltafeed, subjectClaim: azp, subject: acme}}
                - {name: brief, shares: [], oidc: {issuer: '%2$s/realms/ours', audience: deltafeed, subjectClaim: azp, subject: brief}}
                - {name: lost, shares: [], oidc: {issuer: '%2$s/realms/ours', audience: deltafeed, subjectClaim: azp, subject: no-audience}}
                """.formatted(port, ADDRESS));
        String shares = "http://127.0.0.1:" + port + "/delta-sharing/shares";
        Function<String, HttpResponse<String>> ask =
                token -> send(HttpRequest.newBuilder(URI.create(shares)).header("Authorization", "Bearer " + token));
        String good;
        try (ServerProcess keycloak = start(folder);
                QueryService service = QueryService.start(Config.load(file))) {
            createRealm("ours");
            createRealm("theirs");
            assertThat(Commands.run("check", "--all", "--config", file).out()).contains("ok    issuer " + ADDRESS);
            JsonNode profile = Json.MAPPER.readTree(
                    Commands.run("profile", "acme", "--config", file).out());
            good = tokens(
                            profile.get("tokenEndpoint").asString(),
                            profile.get("clientId").asString())
                    .get("access_token")
                    .asString();
            assertThat(ask.apply(good).body()).contains("sales");

            assertThat(ask.apply(token("ours", "stranger")).body()).contains("UNAUTHENTICATED", "no recipient");
            assertThat(ask.apply(token("ours", "no-audience")).body()).contains("UNAUTHENTICATED", "another audience");
            String refreshToken =
                    tokens(tokenEndpoint("ours"), "acme").get("refresh_token").asString();
            assertThat(SignedJWT.parse(refreshToken).getHeader().getAlgorithm().getName())
                    .startsWith("HS");
            String spliced =
                    good.replaceFirst("\\..*\\.", token("ours", "brief").replaceFirst("[^.]*(\\..*\\.).*", "$1"));
            assertThat(List.of(
                            token("theirs", "acme"),
                            refreshToken,
                            spliced,
                            new PlainJWT(SignedJWT.parse(good).getJWTClaimsSet()).serialize()))
                    .allMatch(wrong -> ask.apply(wrong).statusCode() == 401);
            String brief = token("ours", "brief");
            assertThat(ask.apply(brief).statusCode()).isEqualTo(200);
            await().atMost(Duration.ofMinutes(1))
                    .until(() -> ask.apply(brief).body().contains("has expired"));

            administer(
                    "/ours/components",
                    Map.of(
                            "name",
                            "newer",
                            "providerId",
                            "rsa-generated",
                            "providerType",
                            "org.keycloak.keys.KeyProvider",
                            "config",
                            Map.of("priority", List.of("1000"))));
            String rotated = token("ours", "acme");
            assertThat(SignedJWT.parse(rotated).getHeader().getKeyID())
                    .isNotEqualTo(SignedJWT.parse(good).getHeader().getKeyID());
            assertThat(List.of(rotated, good))
                    .allMatch(token -> ask.apply(token).statusCode() == 200);
        }
        try (QueryService restarted = QueryService.start(Config.load(file))) {
            assertThat(ask.apply(good).statusCode()).isEqualTo(503);
        }
    }

    private static ServerProcess start(Path folder) {
        ServerProcess keycloak = new ServerProcess(
                List.of(
                        Programs.HOME.resolve("keycloak/bin/kc.sh").toString(),
                        "start-dev",
                        "--db=dev-mem",
                        "--http-host=127.0.0.1",
                        "--http-port=" + PORT),
                Map.of(
                        "KC_BOOTSTRAP_ADMIN_USERNAME",
                        "admin",
                        "KC_BOOTSTRAP_ADMIN_PASSWORD",
                        SECRET,
                        "JAVA_OPTS_APPEND",
                        "-XX:TieredStopAtLevel=1"),
                folder);
        keycloak.await(() -> Programs.send("GET", ADDRESS + "/realms/master", Map.of()) == 200);
        return keycloak;
    }

    private static void createRealm(String name) {
        administer(
                "",
                Map.of(
                        "realm",
                        name,
                        "enabled",
                        true,
                        "clients",
                        Stream.of("acme", "brief", "stranger", "no-audience")
                                .map(client -> Map.of(
                                        "clientId",
                                        client,
                                        "secret",
                                        SECRET,
                                        "serviceAccountsEnabled",
                                        true,
                                        "attributes",
                                        Map.of(
                                                "access.token.lifespan",
                                                client.equals("brief") ? "3" : "300",
                                                "client_credentials.use_refresh_token",
                                                "true"),
                                        "protocolMappers",
                                        List.of(Map.of(
                                                "name",
                                                "audience",
                                                "protocol",
                                                "openid-connect",
                                                "protocolMapper",
                                                "oidc-audience-mapper",
                                                "config",
                                                Map.of(
                                                        "included.custom.audience",
                                                        client.equals("no-audience") ? "other" : "deltafeed",
                                                        "access.token.claim",
                                                        "true")))))
                                .toList()));
    }

    private static void administer(String path, Map<String, ?> body) {
        String token = form(
                        tokenEndpoint("master"),
                        "grant_type=password&client_id=admin-cli&username=admin&password=" + SECRET)
                .get("access_token")
                .asString();
        HttpResponse<String> answer = send(HttpRequest.newBuilder(URI.create(ADDRESS + "/admin/realms" + path))
                .header("Authorization", "Bearer " + token)
                .header("Content-Type", "application/json")
                .POST(HttpRequest.BodyPublishers.ofString(Json.MAPPER.writeValueAsString(body))));
        assertThat(answer.statusCode()).as(answer.body()).isEqualTo(201);
    }

    private static String tokenEndpoint(String realm) {
        return ADDRESS + "/realms/" + realm + "/protocol/openid-connect/token";
    }

    private static String token(String realm, String client) {
        return tokens(tokenEndpoint(realm), client).get("access_token").asString();
    }

    private static JsonNode tokens(String endpoint, String client) {
        return form(endpoint, "grant_type=client_credentials&client_id=" + client + "&client_secret=" + SECRET);
    }

    private static JsonNode form(String url, String fields) {
        return Json.MAPPER.readTree(send(HttpRequest.newBuilder(URI.create(url))
                        .header("Content-Type", "application/x-www-form-urlencoded")
                        .POST(HttpRequest.BodyPublishers.ofString(fields)))
                .body());
    }

    private static HttpResponse<String> send(HttpRequest.Builder request) {
        return HTTP.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString())
                .join();
    }
}
