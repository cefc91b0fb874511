package io.deltafeed.changes;

import io.deltafeed.log.Bound;
import java.util.Optional;

/**
 * {@code POST .../query} with {@code startingVersion}. Both ends are inclusive.
 *
 * @param end the latest version if absent; refused if later than that
 */
public record DataChangesRequest(Bound.Version start, Optional<Bound.Version> end, boolean includeHistoricalProtocol) {}
