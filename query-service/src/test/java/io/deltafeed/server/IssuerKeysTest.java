package io.deltafeed.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.crypto.ECDSASigner;
import com.nimbusds.jose.jwk.Curve;
import com.nimbusds.jose.jwk.ECKey;
import com.nimbusds.jose.jwk.JWKSet;
import com.nimbusds.jose.jwk.gen.ECKeyGenerator;
import com.nimbusds.jwt.JWTClaimsSet;
import com.sun.net.httpserver.HttpServer;
import io.deltafeed.core.Json;
import io.deltafeed.testkit.LogLines;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** An issuer's keys as they change, and as it goes away. */
class IssuerKeysTest {
    private final TestServer server = TestServer.shared();
    private final HttpServer http = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    private final String issuer = "http://127.0.0.1:" + http.getAddress().getPort() + "/" + UUID.randomUUID();
    private final List<String> requests = new CopyOnWriteArrayList<>();
    private final ECKey first = new ECKeyGenerator(Curve.P_256).keyID("first").generate();
    private final ECKey second = new ECKeyGenerator(Curve.P_256).keyID("second").generate();
    private volatile JWKSet published = new JWKSet(first);
    private volatile String announcedName = issuer;
    private volatile CompletableFuture<Integer> status = CompletableFuture.completedFuture(200);
    private final Client client;

    IssuerKeysTest() throws Exception {
        http.createContext("/", call -> {
            try (call) {
                requests.add(call.getRequestURI().getPath());
                call.sendResponseHeaders(status.join(), 0);
                call.getResponseBody()
                        .write(Json.MAPPER.writeValueAsBytes(
                                call.getRequestURI().getPath().endsWith("/keys")
                                        ? published.toJSONObject()
                                        : Map.of("issuer", announcedName, "jwks_uri", issuer + "/keys")));
            }
        });
        http.start();
        client = server.serve(
                "recipients: [{name: acme, shares: [], oidc: {issuer: '" + issuer + "', audience: a, subject: s}}]");
    }

    @AfterEach
    void stop() {
        status.complete(500);
        http.stop(0);
    }

    private Client with(ECKey key) throws JOSEException {
        return with(key, issuer, new JWSHeader.Builder(JWSAlgorithm.ES256));
    }

    private Client with(ECKey key, String claimedIssuer, JWSHeader.Builder header) throws JOSEException {
        JWTClaimsSet claims = new JWTClaimsSet.Builder()
                .issuer(claimedIssuer)
                .audience("a")
                .subject("s")
                .expirationTime(Date.from(Instant.now().plus(Duration.ofDays(1))))
                .build();
        return client.withToken(OidcTest.sign(header.keyID(key.getKeyID()).build(), claims, new ECDSASigner(key)));
    }

    private static int statusOf(Client client) {
        return client.get("/shares").status();
    }

    @Test
    void aNewKeyWorksAtOnceAndAWithdrawnOneEndsWithinMinutes() throws JOSEException {
        assertThat(statusOf(with(first))).isEqualTo(200);
        assertThat(statusOf(with(second))).isEqualTo(401);

        published = new JWKSet(List.of(first, second));
        assertThat(statusOf(with(second))).isEqualTo(200);

        published = new JWKSet(second);
        requests.clear();
        assertThat(statusOf(with(first))).isEqualTo(200);
        assertThat(requests).isEmpty();
        server.advance(Duration.ofMinutes(6));
        assertThat(statusOf(with(first))).isEqualTo(401);
    }

    @Test
    void noAddressInATokenIsEverCalled() throws JOSEException {
        String elsewhere = issuer + "-of-a-stranger";

        assertThat(statusOf(with(second, elsewhere, new JWSHeader.Builder(JWSAlgorithm.ES256))))
                .isEqualTo(401);
        assertThat(requests).isEmpty();
        assertThat(statusOf(with(
                        second,
                        issuer,
                        new JWSHeader.Builder(JWSAlgorithm.ES256)
                                .jwkURL(URI.create(elsewhere))
                                .x509CertURL(URI.create(elsewhere)))))
                .isEqualTo(401);
        assertThat(requests).isNotEmpty().noneMatch(path -> path.contains("stranger"));
    }

    @Test
    void aCrowdWithUnknownKeysSharesItsFetches() throws JOSEException {
        Client stranger = with(second);

        List<CompletableFuture<Reply>> replies =
                Stream.generate(() -> stranger.getLater("/shares")).limit(30).toList();

        assertThat(replies).allMatch(reply -> reply.join().status() == 401);
        assertThat(requests).filteredOn(path -> path.endsWith("/keys")).hasSizeLessThan(10);
    }

    @Test
    void anIssuerThatIsAwayGives503UnlessItsKeyIsKnownFromTheLastHour() throws JOSEException {
        assertThat(statusOf(with(first))).isEqualTo(200);
        status = CompletableFuture.completedFuture(502);
        server.advance(Duration.ofMinutes(30));

        try (LogLines log = new LogLines()) {
            assertThat(statusOf(with(first))).isEqualTo(200);
            assertThat(with(second).get("/shares").refusal(503, "TEMPORARILY_UNAVAILABLE"))
                    .doesNotContain(issuer);
            server.advance(Duration.ofMinutes(31));
            assertThat(with(first).get("/shares").header("Retry-After")).isEqualTo("1");
            assertThat(log.containing(issuer)).singleElement().asString().contains("HTTP 502");
        }

        status = CompletableFuture.completedFuture(200);
        assertThat(statusOf(with(first))).isEqualTo(200);
    }

    @Test
    void aSilentIssuerHoldsUpNoOtherRecipient() throws JOSEException {
        status = new CompletableFuture<>();
        Client waiting = with(first);

        List<CompletableFuture<Reply>> replies =
                Stream.generate(() -> waiting.getLater("/shares")).limit(300).toList();

        assertThat(statusOf(client)).isEqualTo(200);
        assertThat(replies).allMatch(reply -> reply.join().status() == 503);
        status.complete(200);
        await().until(() -> statusOf(waiting) == 200);
    }

    @Test
    void theKeysOfAnIssuerThatCallsItselfOtherwiseAreNotTaken() throws JOSEException {
        announcedName = "https://other.example.com";

        assertThat(statusOf(with(first))).isEqualTo(503);
        assertThat(requests).noneMatch(path -> path.endsWith("/keys"));
    }
}
