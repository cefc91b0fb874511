package io.deltafeed.publisher.admin;

import io.deltafeed.log.Start;
import io.deltafeed.publisher.status.Part;
import java.util.Optional;
import java.util.Set;

/**
 * A request to move a table's position.
 *
 * @param to empty to stay at the same version, and accept the settings and the topic as they are now
 * @param parts which of the two positions move
 */
public record Move(String table, Optional<Start> to, Set<Part> parts) {
    public Move {
        parts = Set.copyOf(parts);
    }
}
