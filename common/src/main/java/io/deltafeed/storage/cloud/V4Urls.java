package io.deltafeed.storage.cloud;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.commons.codec.digest.HmacAlgorithms.HMAC_SHA_256;

import io.deltafeed.core.Digests;
import io.deltafeed.storage.Location;
import io.deltafeed.storage.UrlSigner;
import io.deltafeed.storage.spi.UriPaths;
import io.deltafeed.storage.spi.UrlTerms;
import java.net.URI;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.function.UnaryOperator;
import javax.crypto.Mac;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.codec.digest.HmacUtils;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;

/**
 * URLs signed in the query by AWS's Signature Version 4, or by Google's V4, which has other names and an RSA key. All
 * that does not depend on the file is done once, the key's derivation too, which the SDKs repeat for each URL.
 */
public final class V4Urls implements UrlSigner {
    private static final DateTimeFormatter TIME =
            DateTimeFormatter.ofPattern("yyyyMMdd'T'HHmmss'Z'", Locale.ROOT).withZone(ZoneOffset.UTC);

    private static final MessageDigest SHA_256 = DigestUtils.getSha256Digest();

    private final UnaryOperator<byte[]> signature;
    private final long expiresAtMillis;
    private final String urlHead;
    private final String urlTail;
    private final byte[] requestHead;
    private final byte[] requestTail;

    private interface Signing {
        /** Gives the function that signs this text followed by its argument. */
        UnaryOperator<byte[]> after(byte[] head);
    }

    private record Credential(
            String vendor,
            String algorithm,
            String id,
            String scope,
            @Nullable String token) {}

    /** Signs as Amazon does. Object keys are appended to the URL {@code bucket}. */
    public static UrlSigner aws(URI bucket, String region, AwsCredentials keys, boolean requesterPays, UrlTerms terms) {
        List<String> scope = List.of(day(terms), region, "s3", "aws4_request");
        byte[] key = ("AWS4" + keys.secretAccessKey()).getBytes(UTF_8);
        for (String part : scope) {
            key = HmacUtils.getInitializedMac(HMAC_SHA_256, key).doFinal(part.getBytes(UTF_8));
        }
        byte[] signingKey = key;
        String token = keys instanceof AwsSessionCredentials session ? session.sessionToken() : null;
        var credential =
                new Credential("X-Amz-", "AWS4-HMAC-SHA256", keys.accessKeyId(), String.join("/", scope), token);
        // In the query, because whoever gets a URL sends no headers of ours.
        return new V4Urls(
                bucket,
                credential,
                requesterPays ? "&x-amz-request-payer=requester" : "",
                terms,
                head -> hmacAfter(head, signingKey));
    }

    /** The start of the signed text is the same for every URL, so it is hashed once. */
    private static UnaryOperator<byte[]> hmacAfter(byte[] head, byte[] key) {
        Mac begun = HmacUtils.getInitializedMac(HMAC_SHA_256, key);
        begun.update(head);
        return rest -> Digests.copy(begun).doFinal(rest);
    }

    public static UrlSigner google(URI bucket, String account, UnaryOperator<byte[]> rsa, UrlTerms terms) {
        String scope = day(terms) + "/auto/storage/goog4_request";
        return new V4Urls(
                bucket,
                new Credential("X-Goog-", "GOOG4-RSA-SHA256", account, scope, null),
                "",
                terms,
                head -> rest -> rsa.apply(ByteBuffer.allocate(head.length + rest.length)
                        .put(head)
                        .put(rest)
                        .array()));
    }

    private static String day(UrlTerms terms) {
        return TIME.format(terms.start()).substring(0, 8);
    }

    /** @param lastParameters each after an ampersand, with names that sort after those of the signature */
    private V4Urls(URI bucket, Credential credential, String lastParameters, UrlTerms terms, Signing signing) {
        String x = credential.vendor();
        String time = TIME.format(terms.start());
        String token = credential.token();
        // In the order of their names, as they are signed.
        String query = x + "Algorithm=" + credential.algorithm()
                + "&" + x + "Credential=" + UriPaths.encodeQueryValue(credential.id() + "/" + credential.scope())
                + "&" + x + "Date=" + time
                + "&" + x + "Expires=" + terms.seconds()
                + (token == null ? "" : "&" + x + "Security-Token=" + UriPaths.encodeQueryValue(token))
                + "&" + x + "SignedHeaders=host"
                + lastParameters;
        String host = hostHeader(bucket);
        String path = bucket.getRawPath().endsWith("/") ? bucket.getRawPath() : bucket.getRawPath() + "/";

        this.expiresAtMillis = terms.end().toEpochMilli();
        this.urlHead = bucket.getScheme() + "://" + host + path;
        this.urlTail = "?" + query + "&" + x + "Signature=";
        this.requestHead = ("GET\n" + path).getBytes(UTF_8);
        this.requestTail = ("\n" + query + "\nhost:" + host + "\n\nhost\nUNSIGNED-PAYLOAD").getBytes(UTF_8);
        this.signature = signing.after(
                (credential.algorithm() + "\n" + time + "\n" + credential.scope() + "\n").getBytes(UTF_8));
    }

    /** As clients send it: without the scheme's own port. */
    private static String hostHeader(URI url) {
        String usualPort = url.getScheme().equals("https") ? ":443" : ":80";
        String authority = url.getRawAuthority();
        return authority.endsWith(usualPort) ? authority.substring(0, authority.lastIndexOf(':')) : authority;
    }

    @Override
    public String sign(Location file) {
        String key = UriPaths.encode(file.path());
        MessageDigest sha256 = Digests.copy(SHA_256);
        sha256.update(requestHead);
        sha256.update(key.getBytes(UTF_8));
        byte[] requestHash = new byte[2 * sha256.getDigestLength()];
        Digests.hex(sha256.digest(requestTail), requestHash, 0);
        return urlHead + key + urlTail + Digests.hex(signature.apply(requestHash));
    }

    @Override
    public long expiresAtMillis() {
        return expiresAtMillis;
    }
}
