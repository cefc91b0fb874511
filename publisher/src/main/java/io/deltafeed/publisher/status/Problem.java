package io.deltafeed.publisher.status;

import io.deltafeed.catalog.Whereabouts;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.log.DeltaTable;
import org.jspecify.annotations.Nullable;

/**
 * Why a table does not advance.
 *
 * @param code the name of an {@link ErrorCode}, kept as text because a later release may have written it
 * @param message the cause and the remedy
 * @param passing whether it may go away by itself
 */
public record Problem(String code, String message, boolean passing) {
    /** Describes a failure that concerns no table in particular. */
    public static Problem of(DeltafeedException failure) {
        return new Problem(failure.code().name(), failure.getMessage(), failure.isPassing());
    }

    /**
     * Describes a failure of one table's lines or rows, and adds the remedy.
     *
     * @param version the last that is published whole, if that is known
     */
    public static Problem of(
            DeltafeedException failure, FeedStatus.Id id, DeltaTable deltaLog, @Nullable Long version) {
        String cause = Whereabouts.addTo(failure, deltaLog).getMessage();
        String remedy = Remedy.of(failure.code(), id.table(), id.part(), version);
        return new Problem(failure.code().name(), (cause + " " + remedy).strip(), failure.isPassing());
    }

    /** This problem of a table's lines, as it affects the table's rows. */
    Problem forRows() {
        return new Problem(
                code,
                "The rows wait for the table's lines, which " + (passing ? "are retrying." : "have stopped."),
                passing);
    }
}
