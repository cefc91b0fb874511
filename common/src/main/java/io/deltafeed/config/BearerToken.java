package io.deltafeed.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.deltafeed.core.Digests;
import io.deltafeed.core.Secret;
import java.time.Instant;
import java.util.HexFormat;
import java.util.Optional;

/**
 * A token that the query service accepts.
 *
 * @param sha256 in lower-case hex
 * @param plain absent where the file holds only the hash
 * @param name what the audit log calls it
 */
public record BearerToken(
        Secret sha256, Optional<Secret> plain, Optional<Instant> expirationTime, Optional<String> name) {
    public BearerToken(Secret sha256, Optional<Secret> plain, Optional<Instant> expirationTime) {
        this(sha256, plain, expirationTime, Optional.empty());
    }

    public static Secret hash(String token) {
        return new Secret(HexFormat.of().formatHex(Digests.sha256().digest(token.getBytes(UTF_8))));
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
