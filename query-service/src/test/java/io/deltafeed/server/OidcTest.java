package io.deltafeed.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.JWSSigner;
import com.nimbusds.jose.crypto.MACSigner;
import com.nimbusds.jose.crypto.RSASSASigner;
import com.nimbusds.jose.jwk.RSAKey;
import com.nimbusds.jose.jwk.gen.RSAKeyGenerator;
import com.nimbusds.jose.util.Base64URL;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.PlainJWT;
import com.nimbusds.jwt.SignedJWT;
import io.deltafeed.config.Config;
import io.deltafeed.server.login.Issuers;
import io.deltafeed.server.login.Login;
import io.deltafeed.server.login.Logins;
import io.deltafeed.testkit.LogLines;
import java.net.InetAddress;
import java.net.http.HttpRequest;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import no.nav.security.mock.oauth2.MockOAuth2Server;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Logins with the tokens of an OAuth server that runs in this process. */
class OidcTest {
    private static final MockOAuth2Server OAUTH = new MockOAuth2Server();

    private static String issuer;

    private final TestServer server = TestServer.shared();
    private Client client;

    @BeforeAll
    static void start() {
        OAUTH.start(InetAddress.getLoopbackAddress(), 0);
        issuer = "http://127.0.0.1:" + OAUTH.baseUrl().port() + "/login";
    }

    @AfterAll
    static void stop() {
        OAUTH.shutdown();
    }

    @BeforeEach
    void serve() {
        client = server.serve("""
                shares: [{name: lake}, {name: pond}]
                recipients:
                - {name: acme, shares: [lake], oidc: {issuer: '%1$s', audience: deltafeed, subject: acme-app}}
                - {name: analysts, shares: [pond], bearerToken: spare, oidc: {issuer: '%1$s/', audience: deltafeed, subjectClaim: groups, subject: bi}}
                """.formatted(issuer));
    }

    /** Signed by that issuer of the server, and for acme unless the claims say otherwise. A null removes a claim. */
    private static String token(String signer, Object... claims) {
        Map<String, Object> all = new HashMap<>(Map.of("iss", issuer, "aud", "deltafeed", "sub", "acme-app"));
        for (int i = 0; i < claims.length; i += 2) {
            all.put((String) claims[i], claims[i + 1]);
        }
        return OAUTH.getConfig()
                .getTokenProvider()
                .jwt(all, Duration.ofMinutes(5), signer)
                .serialize();
    }

    private static long inSeconds(long seconds) {
        return Instant.now().getEpochSecond() + seconds;
    }

    private List<String> shares(String token) {
        return client.withToken(token).get("/shares").ok().json().findValuesAsString("name");
    }

    @Test
    void aClientLogsInWithTheTokenThatItFetchesAndTheAuditLogNamesItsSubject() {
        String token = Client.send(Client.anonymous()
                        .request(issuer + "/token")
                        .header(
                                "Authorization",
                                "Basic " + Base64.getEncoder().encodeToString("acme-app:secret".getBytes(UTF_8)))
                        .header("Content-Type", "application/x-www-form-urlencoded")
                        .POST(HttpRequest.BodyPublishers.ofString("grant_type=client_credentials&scope=deltafeed")))
                .ok()
                .json()
                .get("access_token")
                .asString();

        try (LogLines log = new LogLines()) {
            assertThat(shares(token)).containsExactly("lake");
            assertThat(shares(token(
                            "login",
                            "sub",
                            "ann\n",
                            "groups",
                            List.of("staff", "bi"),
                            "aud",
                            List.of("other", "deltafeed"))))
                    .containsExactly("pond");

            await().until(() -> log.containing("\"subject\"").size() == 2);
            assertThat(log.text())
                    .contains(
                            "\"recipient\":\"acme\",\"subject\":\"acme-app\",\"status\"",
                            "\"subject\":\"bi\",\"sub\":\"ann\\n\"")
                    .doesNotContain(token);
        }
        assertThat(shares("spare")).containsExactly("pond");
        assertThat(client.withToken(token)
                        .get(server.service().config().server().listenerUrl() + "/actuator/prometheus")
                        .status())
                .isEqualTo(403);
    }

    static Stream<Arguments> wrongTokens() throws Exception {
        SignedJWT good = SignedJWT.parse(token("login"));
        JWTClaimsSet claims = good.getJWTClaimsSet();
        String[] parts = good.serialize().split("\\.", -1);
        RSAKey issuersKey = OAUTH.getConfig()
                .getTokenProvider()
                .publicJwkSet("login")
                .getKeys()
                .get(0)
                .toRSAKey();
        RSAKey ownKey = new RSAKeyGenerator(2048).keyID(issuersKey.getKeyID()).generate();
        JWSHeader.Builder rsa = new JWSHeader.Builder(JWSAlgorithm.RS256).keyID(issuersKey.getKeyID());
        String invalid = "The bearer token is not valid.";
        return Stream.of(
                arguments("expired", token("login", "exp", inSeconds(-30)), "has expired"),
                arguments("without an expiry", token("login", "exp", null), "no expiry"),
                arguments("not valid yet", token("login", "nbf", inSeconds(240)), "not valid yet"),
                arguments("for another audience", token("login", "aud", "deltafeed2"), "another audience"),
                arguments("without an audience", token("login", "aud", null), "another audience"),
                arguments("of another subject", token("login", "sub", "ACME-APP"), "no recipient"),
                arguments("without a subject", token("login", "sub", null), "no recipient"),
                arguments(
                        "with the subject in another claim",
                        token("login", "sub", "bi", "groups", List.of("acme-app")),
                        "no recipient"),
                arguments("of another issuer", token("other", "iss", issuer.replace("login", "other")), invalid),
                arguments("of an issuer below this one", token("login", "iss", issuer + "/more"), invalid),
                arguments("without an issuer", token("login", "iss", null), invalid),
                arguments("signed by another issuer", token("other"), invalid),
                arguments(
                        "signed with a stranger's key of the same id",
                        sign(rsa.build(), claims, new RSASSASigner(ownKey)),
                        invalid),
                arguments(
                        "that brings its own key",
                        sign(rsa.jwk(ownKey.toPublicJWK()).build(), claims, new RSASSASigner(ownKey)),
                        invalid),
                arguments(
                        "with altered claims",
                        parts[0] + "." + Base64URL.encode(claims.toString().replace("}", ",\"groups\":\"bi\"}")) + "."
                                + parts[2],
                        invalid),
                arguments("without its signature", parts[0] + "." + parts[1] + ".", invalid),
                arguments("unsigned", new PlainJWT(claims).serialize(), invalid),
                arguments(
                        "unsigned, with a signature left on",
                        Base64URL.encode("{\"alg\":\"none\"}") + "." + parts[1] + "." + parts[2],
                        invalid),
                arguments(
                        "with the public key as a shared secret",
                        sign(
                                new JWSHeader.Builder(JWSAlgorithm.HS256)
                                        .keyID(issuersKey.getKeyID())
                                        .build(),
                                claims,
                                new MACSigner(issuersKey.toPublicKey().getEncoded())),
                        invalid),
                arguments(
                        "whose claims are no JSON", parts[0] + "." + Base64URL.encode("[[[") + "." + parts[2], invalid),
                arguments("whose header is null", Base64URL.encode("null") + "." + parts[1] + "." + parts[2], invalid),
                arguments("that is no JWT", "a.b.c", invalid));
    }

    static String sign(JWSHeader header, JWTClaimsSet claims, JWSSigner signer) throws JOSEException {
        SignedJWT jwt = new SignedJWT(header, claims);
        jwt.sign(signer);
        return jwt.serialize();
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("wrongTokens")
    void refusesAToken(String fault, String token, String reason) {
        assertThat(client.withToken(token).get("/shares").refusal(401, "UNAUTHENTICATED"))
                .as(fault)
                .contains(reason);
    }

    @Test
    void aResponseUnderWayOutlastsItsTokenButNotItsRecipient() {
        Config config = server.service().config();
        String header = "Bearer " + token("login");
        Login login = new Logins(config, new Issuers(Clock.systemUTC()), Clock.systemUTC()).of(header);
        Clock later = Clock.offset(Clock.systemUTC(), Duration.ofHours(1));

        assertThat(new Logins(config, new Issuers(later), later).again(login, header))
                .isEqualTo(login);
        assertThatThrownBy(
                        () -> new Logins(Config.parse(TestServer.BASE), new Issuers(later), later).again(login, header))
                .hasMessageContaining("not valid");
    }
}
