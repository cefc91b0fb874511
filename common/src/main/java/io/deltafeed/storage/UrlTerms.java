package io.deltafeed.storage;

import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.function.Function;

/** When URLs are signed and when they end, in the whole seconds that every signature scheme counts in. */
record UrlTerms(Instant start, Instant end) {
    UrlTerms {
        start = start.truncatedTo(ChronoUnit.SECONDS);
        end = end.truncatedTo(ChronoUnit.SECONDS);
    }

    UrlTerms endingBy(Instant limit) {
        return limit.isBefore(end) ? new UrlTerms(start, limit) : this;
    }

    long seconds() {
        return Duration.between(start, end).toSeconds();
    }

    UrlSigner signer(Function<Location, String> sign) {
        return new UrlSigner() {
            @Override
            public String sign(Location file) {
                return sign.apply(file);
            }

            @Override
            public long expiresAtMillis() {
                return end.toEpochMilli();
            }
        };
    }
}
