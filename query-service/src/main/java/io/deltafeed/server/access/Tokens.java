package io.deltafeed.server.access;

import io.deltafeed.core.Json;
import io.deltafeed.core.SigningKey;
import io.deltafeed.server.http.Refusal;
import java.time.Clock;
import java.time.Duration;
import java.util.Base64;

/**
 * Page and refresh tokens: {@code <expiry>.<contents>.<signature>}, URL-safe. The signature also covers a scope that
 * the token does not carry, so it is good for the request that made it and no other. The server keeps nothing.
 */
public final class Tokens {
    private static final Base64.Encoder URL_SAFE = Base64.getUrlEncoder().withoutPadding();

    private final SigningKey key;
    private final Clock clock;

    public Tokens(SigningKey key, Clock clock) {
        this.key = key;
        this.clock = clock;
    }

    /** A token for the request parameter of that name. */
    public String issue(String parameter, String scope, Object contents, Duration lifetime) {
        String signed = clock.instant().plus(lifetime).toEpochMilli() + "."
                + URL_SAFE.encodeToString(Json.MAPPER.writeValueAsBytes(contents));
        return signed + "." + key.sign(parameter, signed + "\n" + scope);
    }

    public <T> T open(String parameter, String scope, String token, Class<T> type) {
        String[] parts = token.split("\\.", 3);
        if (!token.matches("\\d{1,18}\\.[\\w-]+\\.[\\w-]+")
                || !key.verifies(parameter, parts[0] + "." + parts[1] + "\n" + scope, parts[2])) {
            throw Refusal.invalid("The " + parameter + " does not belong to this request. Send it with the parameters"
                    + " of the request that returned it, or start again without it.");
        }
        if (clock.millis() >= Long.parseLong(parts[0])) {
            throw Refusal.invalid("The " + parameter + " has expired. Start again without it.");
        }
        return Json.MAPPER.readValue(Base64.getUrlDecoder().decode(parts[1]), type);
    }
}
