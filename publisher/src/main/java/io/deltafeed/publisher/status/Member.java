package io.deltafeed.publisher.status;

import org.jspecify.annotations.Nullable;

/**
 * One running publisher, as it describes itself in the status topic. Its JSON is a stored format, as {@link Report}'s is.
 *
 * @param id differs at each start
 * @param name its host, and its port or process id
 * @param rowsProblem why it publishes no rows of any table
 * @param rejection why it goes on with an earlier configuration than its file has
 */
public record Member(
        String id,
        String name,
        @Nullable Problem rowsProblem,
        @Nullable String rejection) {}
