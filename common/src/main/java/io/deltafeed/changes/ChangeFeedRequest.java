package io.deltafeed.changes;

import io.deltafeed.log.Bound;
import java.util.Optional;

/**
 * {@code GET .../changes}. Both ends are inclusive.
 *
 * @param end the latest version if absent or later than that
 */
public record ChangeFeedRequest(
        Bound start, Optional<Bound> end, boolean includeHistoricalMetadata, boolean includeHistoricalProtocol) {}
