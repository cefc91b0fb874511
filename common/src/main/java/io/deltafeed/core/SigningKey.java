package io.deltafeed.core;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.commons.codec.digest.HmacAlgorithms.HMAC_SHA_256;

import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.Base64;
import javax.crypto.Mac;
import org.apache.commons.codec.digest.HmacUtils;

/** Signs what deltafeed hands out and later takes back: local file URLs, page tokens and refresh tokens. */
public final class SigningKey {
    private static final Base64.Encoder URL_SAFE = Base64.getUrlEncoder().withoutPadding();

    private final ThreadLocal<Mac> mac;

    public SigningKey(Secret key) {
        this.mac = ThreadLocal.withInitial(
                () -> HmacUtils.getInitializedMac(HMAC_SHA_256, key.value().getBytes(UTF_8)));
    }

    /** 256 random bits as URL-safe text: fit for a signing key or a bearer token. */
    public static Secret randomSecret() {
        byte[] bytes = new byte[32];
        new SecureRandom().nextBytes(bytes);
        return new Secret(URL_SAFE.encodeToString(bytes));
    }

    /** A URL-safe signature. {@code purpose} keeps one kind of signed text from passing as another. */
    public String sign(String purpose, String text) {
        return URL_SAFE.encodeToString(mac.get().doFinal((purpose + '\n' + text).getBytes(UTF_8)));
    }

    public boolean verifies(String purpose, String text, String signature) {
        return MessageDigest.isEqual(sign(purpose, text).getBytes(UTF_8), signature.getBytes(UTF_8));
    }
}
