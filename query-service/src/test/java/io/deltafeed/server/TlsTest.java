package io.deltafeed.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.deltafeed.core.ErrorCode;
import io.deltafeed.sharing.SharingSettings;
import io.deltafeed.testkit.Corpus;
import io.deltafeed.testkit.LogLines;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLHandshakeException;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TlsTest {
    @TempDir
    Path folder;

    private String settings() {
        return "ssl: {certificateFile: '%s', certificateKeyFile: '%s'}\n"
                .formatted(folder.resolve("cert.pem"), folder.resolve("key.pem"));
    }

    @Test
    void servesACertificateAndItsRenewalButNotHalfOfOne() throws Exception {
        KeyStore first = keyPair("first");
        KeyStore second = keyPair("second");
        writeCertificate(first);
        writeKey(first);
        try (TestServer server = new TestServer(settings());
                LogLines log = new LogLines()) {
            assertThat(health(server, trusting(first.getCertificate("key")))).isEqualTo(200);

            writeCertificate(second);
            await().atMost(Duration.ofMinutes(1))
                    .until(() -> !log.containing("is not the key of").isEmpty());
            assertThat(health(server, trusting(first.getCertificate("key")))).isEqualTo(200);

            writeKey(second);
            await().atMost(Duration.ofMinutes(1))
                    .until(() -> !log.containing("Reloaded the certificate").isEmpty());
            assertThat(health(server, trusting(second.getCertificate("key")))).isEqualTo(200);
        }
    }

    @Test
    void aShareIsTrustedOnlyByItsAuthorityAndUnderItsOwnName() throws Exception {
        KeyStore keys = keyPair("share");
        writeCertificate(keys);
        writeKey(keys);
        Path orders = Corpus.unpack("orders", folder);
        try (TestServer server = new TestServer(settings());
                ShareClient client = new ShareClient()) {
            server.serveTables(TestServer.table(orders));
            String endpoint = server.service().config().server().endpointUrl().toString();
            SharingSettings trusting =
                    new SharingSettings(Duration.ZERO, List.of(), Optional.of(folder.resolve("cert.pem")));
            assertThat(ShareClient.history(client.open(orders, endpoint, trusting)))
                    .isNotEmpty();
            ShareClient.assertFails(ErrorCode.SHARE_DENIED, client.open(orders, endpoint, ShareClient.EAGER)::head)
                    .contains("remoteShares.caFile");
            ShareClient.assertFails(
                            ErrorCode.SHARE_DENIED,
                            client.open(orders, endpoint.replace("127.0.0.1", "public.test"), trusting)::head)
                    .contains("for another host");
        }
    }

    @Test
    void aSelfSignedCertificateIsOneThatNobodyTrusts() {
        try (TestServer server = new TestServer("ssl: {selfSigned: true}\n")) {
            assertThatThrownBy(() -> health(server, SSLContext.getDefault()))
                    .isInstanceOf(SSLHandshakeException.class)
                    .hasMessageContaining("certification path");
        }
    }

    @Test
    void filesOfNoUseAreNamed() throws IOException {
        assertThatThrownBy(() -> new TestServer(settings()))
                .hasMessageContaining("cert.pem")
                .hasMessageContaining("missing");

        Files.writeString(folder.resolve("cert.pem"), "text");
        Files.writeString(folder.resolve("key.pem"), "text");
        assertThatThrownBy(() -> new TestServer(settings())).hasMessageContaining("no certificate in PEM format");
    }

    private static int health(TestServer server, SSLContext tls) throws IOException, InterruptedException {
        URI health = URI.create(server.service().config().server().listenerUrl() + "/actuator/health");
        return HttpClient.newBuilder()
                .sslContext(tls)
                .build()
                .send(HttpRequest.newBuilder(health).build(), HttpResponse.BodyHandlers.discarding())
                .statusCode();
    }

    private static SSLContext trusting(Certificate certificate) throws Exception {
        KeyStore trusted = KeyStore.getInstance("PKCS12");
        trusted.load(null, null);
        trusted.setCertificateEntry("server", certificate);
        TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        trust.init(trusted);
        SSLContext tls = SSLContext.getInstance("TLS");
        tls.init(null, trust.getTrustManagers(), null);
        return tls;
    }

    private KeyStore keyPair(String name) throws Exception {
        Path store = folder.resolve(name + ".p12");
        Process keytool = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "keytool")
                                .toString(),
                        "-genkeypair",
                        "-alias",
                        "key",
                        "-keyalg",
                        "EC",
                        "-dname",
                        "CN=" + name,
                        "-ext",
                        "san=ip:127.0.0.1",
                        "-keystore",
                        store.toString(),
                        "-storepass",
                        "password")
                .start();
        assertThat(keytool.waitFor()).isZero();
        return KeyStore.getInstance(store.toFile(), "password".toCharArray());
    }

    private void writeCertificate(KeyStore keys) throws Exception {
        writePem("cert.pem", "CERTIFICATE", keys.getCertificate("key").getEncoded());
    }

    private void writeKey(KeyStore keys) throws Exception {
        writePem(
                "key.pem",
                "PRIVATE KEY",
                keys.getKey("key", "password".toCharArray()).getEncoded());
    }

    private void writePem(String file, String label, byte[] der) throws IOException {
        Files.writeString(
                folder.resolve(file),
                "-----BEGIN %1$s-----\n%2$s\n-----END %1$s-----\n"
                        .formatted(label, Base64.getMimeEncoder().encodeToString(der)));
    }
}
