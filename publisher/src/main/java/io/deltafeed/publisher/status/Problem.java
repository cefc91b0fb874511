package io.deltafeed.publisher.status;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import org.jspecify.annotations.Nullable;

/**
 * Why a table does not advance.
 *
 * @param code the name of an {@link ErrorCode}; as text, since a later release may have written it
 * @param message the cause and the way out
 * @param passing whether it may go away by itself
 */
public record Problem(String code, String message, boolean passing) {
    public static Problem of(DeltafeedException failure, String table, Part part) {
        return of(failure, table, part, null);
    }

    /** @param version the last that is published whole, if that is known */
    static Problem of(DeltafeedException failure, String table, Part part, @Nullable Long version) {
        String remedy = Remedy.of(failure.code(), table, part, version);
        return new Problem(failure.code().name(), (failure.getMessage() + " " + remedy).strip(), failure.isPassing());
    }
}
