package io.deltafeed.publisher.verify;

import io.deltafeed.publisher.status.Part;
import java.time.Duration;
import java.util.Set;

/**
 * How to verify a table.
 *
 * @param parts the topics to compare, of those that the table has
 * @param patience how long to wait for a topic that is at no version, as in the middle of a snapshot
 * @param examples how many differences to give with their keys and values
 */
public record VerifyOptions(Set<Part> parts, Duration patience, int examples, Listener listener) {
    public static final VerifyOptions DEFAULTS =
            new VerifyOptions(Set.of(Part.values()), Duration.ofSeconds(10), 0, (done, inAll, unit) -> {});

    /** Is told very often how far the present step has got. */
    @FunctionalInterface
    public interface Listener {
        void progress(long done, long inAll, String unit);
    }
}
