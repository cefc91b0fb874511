package io.deltafeed.server.tables;

import io.deltafeed.log.Bound;
import io.deltafeed.server.hints.Hints;
import java.util.Optional;

/**
 * {@code POST .../query} without {@code startingVersion}.
 *
 * @param moment absent for the latest version, or for that of the refresh token
 */
record SnapshotRequest(
        Optional<Bound> moment, Hints hints, boolean includeRefreshToken, Optional<String> refreshToken) {}
