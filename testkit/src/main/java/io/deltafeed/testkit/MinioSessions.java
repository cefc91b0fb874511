package io.deltafeed.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.Signature;
import java.security.interfaces.RSAPublicKey;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import tools.jackson.databind.json.JsonMapper;

/**
 * MinIO with temporary credentials that last for seconds. Its AssumeRole grants 15 minutes at least, but credentials
 * for a web identity end when the identity's token does. So this is also the issuer of such tokens.
 */
public final class MinioSessions implements AutoCloseable {
    private static final Base64.Encoder URL_SAFE = Base64.getUrlEncoder().withoutPadding();
    private static final String CLIENT = "catalog";

    private final HttpClient http = HttpClient.newHttpClient();
    private final HttpServer issuer = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    private final String issuerUrl = "http://127.0.0.1:" + issuer.getAddress().getPort();
    private final KeyPair keys = KeyPairGenerator.getInstance("RSA").generateKeyPair();
    private final MinioServer minio;

    public MinioSessions(Path folder) throws IOException, GeneralSecurityException {
        RSAPublicKey key = (RSAPublicKey) keys.getPublic();
        serve("/discovery", Map.of("issuer", issuerUrl, "jwks_uri", issuerUrl + "/keys"));
        serve(
                "/keys",
                Map.of(
                        "keys",
                        List.of(Map.of(
                                "kty",
                                "RSA",
                                "kid",
                                "k",
                                "n",
                                URL_SAFE.encodeToString(key.getModulus().toByteArray()),
                                "e",
                                URL_SAFE.encodeToString(key.getPublicExponent().toByteArray())))));
        issuer.start();
        minio = new MinioServer(
                folder,
                Map.of(
                        "MINIO_IDENTITY_OPENID_CONFIG_URL",
                        issuerUrl + "/discovery",
                        "MINIO_IDENTITY_OPENID_CLIENT_ID",
                        CLIENT));
    }

    public MinioServer minio() {
        return minio;
    }

    /** Credentials from MinIO's STS that read one folder, under a policy like that of Unity Catalog. */
    public FakeCatalog.Credentials vend(String location, Duration lifetime) {
        String folder = URI.create(location).getPath().substring(1);
        String bucket = "arn:aws:s3:::" + S3Server.BUCKET;
        Map<String, ?> policy = Map.of(
                "Version",
                "2012-10-17",
                "Statement",
                List.of(
                        Map.of("Effect", "Allow", "Action", "s3:GetObject", "Resource", bucket + "/" + folder + "/*"),
                        Map.of(
                                "Effect",
                                "Allow",
                                "Action",
                                "s3:ListBucket",
                                "Resource",
                                bucket,
                                "Condition",
                                Map.of("StringLike", Map.of("s3:prefix", List.of(folder, folder + "/*"))))));
        String form = "Action=AssumeRoleWithWebIdentity&Version=2011-06-15&WebIdentityToken="
                + token(Instant.now().plus(lifetime)) + "&Policy="
                + URLEncoder.encode(JsonMapper.shared().writeValueAsString(policy), UTF_8);
        String answer = http.sendAsync(
                        HttpRequest.newBuilder(minio.endpoint())
                                .header("Content-Type", "application/x-www-form-urlencoded")
                                .POST(HttpRequest.BodyPublishers.ofString(form))
                                .build(),
                        HttpResponse.BodyHandlers.ofString())
                .join()
                .body();
        return new FakeCatalog.Credentials(
                Map.of(
                        "s3.access-key-id",
                        field(answer, "AccessKeyId"),
                        "s3.secret-access-key",
                        field(answer, "SecretAccessKey"),
                        "s3.session-token",
                        field(answer, "SessionToken")),
                Instant.parse(field(answer, "Expiration")));
    }

    @Override
    public void close() {
        minio.close();
        issuer.stop(0);
    }

    private String token(Instant end) {
        String signed = encode(Map.of("alg", "RS256", "kid", "k")) + "."
                + encode(Map.of(
                        "iss",
                        issuerUrl,
                        "sub",
                        CLIENT,
                        "aud",
                        CLIENT,
                        "exp",
                        end.getEpochSecond(),
                        "policy",
                        "readwrite"));
        try {
            Signature signature = Signature.getInstance("SHA256withRSA");
            signature.initSign(keys.getPrivate());
            signature.update(signed.getBytes(UTF_8));
            return signed + "." + URL_SAFE.encodeToString(signature.sign());
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    private void serve(String path, Object document) {
        issuer.createContext(path, exchange -> {
            try (exchange) {
                exchange.sendResponseHeaders(200, 0);
                exchange.getResponseBody().write(JsonMapper.shared().writeValueAsBytes(document));
            }
        });
    }

    private static String encode(Object json) {
        return URL_SAFE.encodeToString(JsonMapper.shared().writeValueAsBytes(json));
    }

    private static String field(String xml, String name) {
        return Pattern.compile("<" + name + ">([^<]+)")
                .matcher(xml)
                .results()
                .findFirst()
                .orElseThrow(() -> new IllegalStateException("MinIO answers " + xml))
                .group(1);
    }
}
