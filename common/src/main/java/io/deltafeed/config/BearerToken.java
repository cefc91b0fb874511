package io.deltafeed.config;

import io.deltafeed.core.Secret;
import java.time.Instant;
import java.util.Optional;
import org.apache.commons.codec.digest.DigestUtils;

/**
 * A token that the query service accepts.
 *
 * @param sha256 in lower-case hex
 * @param plain absent where the file holds only the hash
 * @param name what the audit log calls it
 */
public record BearerToken(
        Secret sha256, Optional<Secret> plain, Optional<Instant> expirationTime, Optional<String> name) {

    public static Secret hash(String token) {
        return new Secret(DigestUtils.sha256Hex(token));
    }

    /** A copy that ends at that time at the latest. */
    BearerToken endingBy(Instant end) {
        return new BearerToken(
                sha256, plain, expirationTime.filter(end::isAfter).or(() -> Optional.of(end)), name);
    }

    public boolean isValidAt(Instant now) {
        return expirationTime.map(now::isBefore).orElse(true);
    }
}
