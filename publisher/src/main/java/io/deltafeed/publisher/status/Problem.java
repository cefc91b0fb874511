package io.deltafeed.publisher.status;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;

/**
 * Why a table does not advance.
 *
 * @param code the name of an {@link ErrorCode}; as text, since a later release may have written it
 * @param message the cause and the way out
 * @param passing whether it may go away by itself
 */
public record Problem(String code, String message, boolean passing) {
    public static Problem of(DeltafeedException failure, String table, Part part) {
        String wayOut = WayOut.of(failure.code(), table, part);
        return new Problem(failure.code().name(), (failure.getMessage() + " " + wayOut).strip(), failure.isPassing());
    }
}
