package io.deltafeed.config;

import io.deltafeed.core.Timestamps;
import java.time.Instant;
import java.util.Locale;
import java.util.Optional;

/** Where a table without a checkpoint starts to be published. */
public sealed interface StartFrom {
    /** Empty unless the text is a version, a timestamp, or one of the three words. */
    static Optional<StartFrom> parse(String text) {
        if (text.matches("\\d{1,18}")) {
            return Optional.of(new Version(Long.parseLong(text)));
        }
        return switch (text.toLowerCase(Locale.ROOT)) {
            case "earliest" -> Optional.of(new Earliest());
            case "latest" -> Optional.of(new Latest());
            case "snapshot" -> Optional.of(new Snapshot());
            default -> Timestamps.parse(text).map(Timestamp::new);
        };
    }

    record Earliest() implements StartFrom {}

    record Latest() implements StartFrom {}

    record Snapshot() implements StartFrom {}

    record Version(long version) implements StartFrom {}

    record Timestamp(Instant time) implements StartFrom {}
}
