package io.deltafeed.storage.cloud;

import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.util.Optional;
import software.amazon.awssdk.http.SdkHttpResponse;

/**
 * How far a store's clock is ahead of this machine's, by the dates of its answers. A signature holds only by the
 * store's clock. Thread-safe.
 */
public final class StoreClock {
    /** A date has whole seconds, and its answer may have been slow. */
    private static final Duration NOISE = Duration.ofSeconds(30);

    /** S3 takes no request that is further off. So an accepted request with such a date has a gateway's wrong one. */
    private static final Duration ACCEPTED_SKEW = Duration.ofMinutes(15);

    private volatile Duration lead = Duration.ZERO;
    private volatile Optional<String> lastDate = Optional.empty();

    public Duration lead() {
        return lead;
    }

    void learnFrom(SdkHttpResponse answer) {
        // Thousands of answers may come with one date, and parsing it is a tenth of the work of a small request.
        Optional<String> text = answer.firstMatchingHeader("Date");
        if (answer.isSuccessful() && text.equals(lastDate)) {
            return;
        }
        lastDate = text;
        dateOf(answer).ifPresent(date -> {
            Duration seen = Duration.between(Instant.now(), date);
            Duration change = seen.minus(lead).abs();
            boolean isRefusal = answer.statusCode() == 400 || answer.statusCode() == 403;
            if (change.compareTo(NOISE) > 0 && (isRefusal || change.compareTo(ACCEPTED_SKEW) <= 0)) {
                lead = seen.abs().compareTo(NOISE) > 0 ? seen : Duration.ZERO;
            }
        });
    }

    private static Optional<Instant> dateOf(SdkHttpResponse answer) {
        try {
            // An answer with an age comes from a cache, and has the date of an earlier request.
            return answer.firstMatchingHeader("Date")
                    .filter(date -> answer.firstMatchingHeader("Age").isEmpty())
                    .map(date -> DateTimeFormatter.RFC_1123_DATE_TIME.parse(date, Instant::from));
        } catch (DateTimeException e) {
            return Optional.empty();
        }
    }
}
