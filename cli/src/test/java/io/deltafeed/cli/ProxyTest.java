package io.deltafeed.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.nimbusds.jose.jwk.JWKSet;
import com.nimbusds.jose.jwk.gen.RSAKeyGenerator;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.deltafeed.broker.EmbeddedBroker;
import io.deltafeed.config.Config;
import io.deltafeed.core.Json;
import io.deltafeed.server.QueryService;
import io.deltafeed.testkit.Corpus;
import io.deltafeed.testkit.DeltafeedProcess;
import io.deltafeed.testkit.DeltafeedProcess.Result;
import io.deltafeed.testkit.FakeCatalog;
import io.deltafeed.testkit.FakeRegistry;
import io.deltafeed.testkit.FakeShare;
import io.deltafeed.testkit.S3Server;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPairGenerator;
import java.security.KeyStore;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * deltafeed as a process behind a proxy. It looks names up only in a file of the test's, so it reaches a name under
 * {@code example.test} through the proxy or not at all.
 */
class ProxyTest {
    private static final String STORE_PASSWORD = "changeit";

    @TempDir
    static Path folder;

    @AutoClose
    static final S3Server S3 = S3Server.start();

    @AutoClose
    static final FakeCatalog CATALOG = new FakeCatalog();

    static HttpServer clouds;
    static SSLContext tls;
    static String issuerKeys;

    @AutoClose
    CompanyProxy proxy;

    @BeforeAll
    static void start() throws Exception {
        CATALOG.register("orders", S3.upload(Corpus.unpack("orders", folder), "orders"));
        CATALOG.token = "the-token";
        issuerKeys = new JWKSet(new RSAKeyGenerator(2048).generate()).toString();
        clouds = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        clouds.createContext("/", ProxyTest::answerAsClouds);
        clouds.start();
        Files.writeString(folder.resolve("hosts"), "127.0.0.1 localhost s3 near.example.test\n");
        String keytool = Path.of(System.getProperty("java.home"), "bin", "keytool") + " -genkeypair -keyalg EC"
                + " -dname CN=proxy -ext san=dns:*.example.test -keystore keys.p12 -storepass " + STORE_PASSWORD;
        assertThat(new ProcessBuilder(keytool.split(" "))
                        .directory(folder.toFile())
                        .start()
                        .waitFor())
                .isZero();
        KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        keys.init(
                KeyStore.getInstance(folder.resolve("keys.p12").toFile(), STORE_PASSWORD.toCharArray()),
                STORE_PASSWORD.toCharArray());
        tls = SSLContext.getInstance("TLS");
        tls.init(keys.getKeyManagers(), null, null);
    }

    @AfterAll
    static void stop() {
        clouds.stop(0);
    }

    @BeforeEach
    void startProxy() throws IOException {
        proxy = new CompanyProxy(tls);
    }

    /** Logins that succeed, and empty buckets. */
    private static void answerAsClouds(HttpExchange call) throws IOException {
        try (call) {
            String service = call.getRequestHeaders().getFirst("Host").replaceFirst("\\..*", "");
            byte[] body = (switch (service) {
                        case "issuer" -> issuerKeys;
                        case "google-login" -> "{\"access_token\": \"t\", \"expires_in\": 3600}";
                        case "sts" -> """
                            <AssumeRoleWithWebIdentityResponse><AssumeRoleWithWebIdentityResult><Credentials>
                            <AccessKeyId>a</AccessKeyId><SecretAccessKey>s</SecretAccessKey><SessionToken>t</SessionToken>
                            <Expiration>2999-01-01T00:00:00Z</Expiration>
                            </Credentials></AssumeRoleWithWebIdentityResult></AssumeRoleWithWebIdentityResponse>""";
                        case "azure" -> "<EnumerationResults><Blobs/></EnumerationResults>";
                        default -> "<ListBucketResult/>";
                    })
                    .getBytes(UTF_8);
            call.getRequestBody().readAllBytes();
            call.getResponseHeaders().set("Content-Type", body[0] == '<' ? "application/xml" : "application/json");
            call.sendResponseHeaders(200, body.length);
            call.getResponseBody().write(body);
        }
    }

    private static String at(String scheme, String name, Object server) {
        return scheme + "://" + name + ".example.test:"
                + URI.create(server.toString()).getPort();
    }

    private static String cloudAt(String scheme, String name) {
        return at(scheme, name, "http://127.0.0.1:" + clouds.getAddress().getPort());
    }

    private static String s3Entry(String endpoint) {
        return "{prefix: 's3://lake/', endpoint: '%s', region: us-east-1, accessKey: %s, secretKey: %s}"
                .formatted(endpoint, S3Server.ACCESS_KEY, S3Server.SECRET_KEY);
    }

    /** The table is named in the catalog, and lies on S3. */
    private static void configure(String catalogUrl, String s3Endpoint) throws IOException {
        Files.writeString(folder.resolve("deltafeed.yaml"), """
                unityCatalog: {url: '%s', token: the-token, credentials: own}
                storage: [%s]
                shares: [{name: s, schemas: [{name: d, tables: [{name: orders, location: 'uc://main.sales.orders'}]}]}]
                """.formatted(catalogUrl, s3Entry(s3Endpoint)));
    }

    private static DeltafeedProcess.Launcher deltafeed(String... properties) {
        Stream<String> usual = Stream.of(
                "-Xmx256m",
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-Djdk.net.hosts.file=hosts",
                "-Djavax.net.ssl.trustStore=keys.p12",
                "-Djavax.net.ssl.trustStorePassword=" + STORE_PASSWORD);
        DeltafeedProcess.Launcher launcher = DeltafeedProcess.in(folder)
                .jvmFlags(Stream.concat(usual, Stream.of(properties)).toArray(String[]::new));
        // The machine that runs the test may have a proxy, or keys, of its own.
        Stream.of("https_proxy", "http_proxy", "no_proxy", "aws_access_key_id")
                .forEach(name -> launcher.env(name, "").env(name.toUpperCase(Locale.ROOT), ""));
        return launcher;
    }

    private String proxyWith(String password) {
        return CompanyProxy.USER + ":" + password + "@localhost:" + proxy.port() + "/";
    }

    private static Result withoutPassword(Result result) {
        assertThat(result.out() + result.err()).doesNotContain("hunter", "YW5uOmh1bnRl");
        return result;
    }

    private static void writeGoogleKey(String tokenUrl) throws Exception {
        byte[] key = KeyPairGenerator.getInstance("RSA")
                .generateKeyPair()
                .getPrivate()
                .getEncoded();
        Files.write(
                folder.resolve("google.json"),
                Json.MAPPER.writeValueAsBytes(Map.of(
                        "type", "service_account",
                        "client_id", "1",
                        "client_email", "reader@example.test",
                        "private_key_id", "1",
                        "private_key",
                                "-----BEGIN PRIVATE KEY-----\n"
                                        + Base64.getMimeEncoder().encodeToString(key) + "\n-----END PRIVATE KEY-----\n",
                        "token_uri", tokenUrl)));
    }

    @ParameterizedTest
    @ValueSource(strings = {"https", "http"})
    void aShareIsReadThroughTheProxyAndCountsAsPublic(String scheme) throws IOException {
        Files.deleteIfExists(folder.resolve("deltafeed.yaml"));
        Config settings = Config.parse(
                "port: 0\nshares: [{name: s, schemas: [{name: d, tables: [{name: t, location: '%s', historyShared: true}]}]}]"
                        .formatted(folder.resolve("orders")));
        try (QueryService provider = QueryService.start(settings);
                FakeShare share = new FakeShare(
                        URI.create(provider.config().server().endpointUrl().toString()))) {
            FakeShare.profile(
                    folder.resolve("partner.share"), at(scheme, "share", share.endpoint()) + "/sharing", "the-token");
            Supplier<Result> changes = () -> withoutPassword(deltafeed()
                    .env(scheme + "_proxy", proxyWith(CompanyProxy.PASSWORD))
                    .run("changes", folder + "/partner.share#s.d.t", "--from", "snapshot"));
            for (String host : List.of("127.0.0.1", "near.example.test")) {
                share.editUrls(url -> url.replace("http://127.0.0.1", scheme + "://" + host));
                assertThat(changes.get().err()).contains("has a loopback address, and the share has a public one");
            }
            assertThat(share.requests()).noneMatch(FakeShare.Request::isDownload);

            share.editUrls(url -> url.replace("http://127.0.0.1", scheme + "://files.example.test"));
            assertThat(changes.get().out()).contains("\"op\":\"r\"");
            assertThat(proxy.hosts).containsExactlyInAnyOrder("share.example.test", "files.example.test");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"https", "http"})
    void everyServiceIsCalledThroughTheProxy(String scheme, @TempDir Path kafka) throws Exception {
        writeGoogleKey(cloudAt(scheme, "google-login") + "/token");
        try (FakeRegistry registry = new FakeRegistry(null);
                EmbeddedBroker broker = EmbeddedBroker.start(kafka)) {
            Files.writeString(folder.resolve("deltafeed.yaml"), """
                    kafka: {bootstrap.servers: '%s'}
                    unityCatalog: {url: '%s', token: the-token, credentials: own}
                    schemaRegistry: {url: '%s/api'}
                    recipients: [{name: r, shares: [s], oidc: {issuer: '%s', jwksUrl: '%4$s/keys', audience: a, subject: s}}]
                    storage:
                    - %s
                    - {prefix: 's3://by-role/', endpoint: '%s', region: us-east-1}
                    - {prefix: 'abfss://', endpoint: '%s/acct', accountKey: a2V5}
                    - {prefix: 'gs://', endpoint: '%s', credentialsFile: google.json}
                    shares:
                    - name: s
                      schemas:
                      - {name: d, tables: [{name: orders, location: 'uc://main.sales.orders', publish: {rows: {format: avro}}}]}
                      - {name: a, discover: {location: 's3://by-role/x'}}
                      - {name: b, discover: {location: 'abfss://lake@acct.example.test/x'}}
                      - {name: c, discover: {location: 'gs://lake/x'}}
                    """.formatted(
                            broker.bootstrapServers(),
                            at(scheme, "catalog", CATALOG.url()),
                            at(scheme, "registry", registry.url()),
                            cloudAt(scheme, "issuer"),
                            s3Entry(at(scheme, "s3", S3.endpoint()))
                                    .replace("}", ", publicEndpoint: '" + at(scheme, "signed", S3.endpoint()) + "'}"),
                            cloudAt(scheme, "by-role"),
                            cloudAt(scheme, "azure"),
                            cloudAt(scheme, "google")));

            Result result = withoutPassword(deltafeed()
                    .env(scheme.equals("https") ? "HTTPS_PROXY" : "http_proxy", proxyWith(CompanyProxy.PASSWORD))
                    .env("AWS_REGION", "us-east-1")
                    .env("AWS_ROLE_ARN", "arn:aws:iam::000000000000:role/r")
                    .env(
                            "AWS_WEB_IDENTITY_TOKEN_FILE",
                            Files.writeString(folder.resolve("jwt"), "jwt").toString())
                    .env("AWS_ENDPOINT_URL_STS", cloudAt(scheme, "sts"))
                    .run("check", "--all", "--verbose"));

            assertThat(proxy.hosts)
                    .as(result.out())
                    .map(host -> host.replace(".example.test", ""))
                    .containsExactlyInAnyOrder(
                            "catalog",
                            "registry",
                            "issuer",
                            "s3",
                            "signed",
                            "sts",
                            "by-role",
                            "azure",
                            "google-login",
                            "google");
            assertThat(result.status()).as(result.out()).isZero();
            assertThat(proxy.tunnelled)
                    .noneMatch(head -> head.toLowerCase(Locale.ROOT).contains("proxy-authorization"));
        }
    }

    @Test
    void theJvmsPropertiesComeBeforeTheVariables() throws IOException {
        configure(at("https", "catalog", CATALOG.url()), at("https", "s3", S3.endpoint()));

        Result result = deltafeed(
                        "-Dhttps.proxyHost=localhost",
                        "-Dhttps.proxyPort=" + proxy.port(),
                        "-Dhttps.proxyUser=" + CompanyProxy.USER,
                        "-Dhttps.proxyPassword=" + CompanyProxy.PASSWORD)
                .env("HTTPS_PROXY", proxyWith("wrong"))
                .run("check");

        assertThat(result.status()).as(result.toString()).isZero();
        assertThat(proxy.hosts).containsExactlyInAnyOrder("catalog.example.test", "s3.example.test");
    }

    @Test
    void aContainersNameAndANameInNoProxyAreCalledDirectly() throws IOException {
        configure(
                at("http", "near", CATALOG.url()), "http://s3:" + S3.endpoint().getPort());

        Result result = deltafeed()
                .env("HTTP_PROXY", "http://" + proxyWith(CompanyProxy.PASSWORD))
                .env("NO_PROXY", "other.test, .example.test")
                .run("check");

        assertThat(result.status()).as(result.toString()).isZero();
        assertThat(proxy.hosts).isEmpty();
    }

    @Test
    void whatTheProxyRefusesIsPutDownToTheProxy() throws IOException {
        Files.writeString(folder.resolve("deltafeed.yaml"), """
                unityCatalog: {url: '%s'}
                storage: [%s, {prefix: 'abfss://', endpoint: 'https://azure.blocked.test/acct', accountKey: a2V5}]
                shares: [{name: s, schemas: [{name: d, tables: [{name: a, location: 'uc://main.sales.orders'},
                    {name: b, location: 's3://lake/orders'}, {name: c, location: 'abfss://lake@acct.example.test/x'}]}]}]
                """.formatted(
                        "https://catalog.blocked.test", s3Entry("https://s3.blocked.test")));
        String route = "through the proxy at localhost:" + proxy.port();

        String wrongLogin = checkBehind(proxyWith("hunter3"));
        assertThat(wrongLogin)
                .contains(
                        route + ", which refuses the login", "way to \"s3://lake/orders", "way to \"abfss://lake@acct");

        String blocked = checkBehind(proxyWith(CompanyProxy.PASSWORD));
        assertThat(blocked).contains(route + ": the proxy answers HTTP 403");
        assertThat(blocked.split("A proxy is set", -1)).as(blocked).hasSize(3);

        assertThat(checkBehind("socks5://" + proxyWith("hunter3")).split("HTTPS_PROXY must start with http://", -1))
                .hasSize(4);
    }

    private static String checkBehind(String proxy) {
        Result result = withoutPassword(deltafeed().env("HTTPS_PROXY", proxy).run("check", "--all", "--verbose"));
        assertThat(result.out()).as(result.toString()).contains("3 failures");
        return result.out();
    }
}
