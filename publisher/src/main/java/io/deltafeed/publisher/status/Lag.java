package io.deltafeed.publisher.status;

import static java.util.Objects.requireNonNullElse;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.log.DeltaTable;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * How far a table has gone beyond a published version, as its log says.
 *
 * @param sinceMillis the time of the oldest unpublished commit; null if there is none, or it cannot be read
 */
public record Lag(long latestVersion, @Nullable Long sinceMillis) {
    /** Reads the table's log, and so waits for storage. */
    public static Lag measure(DeltaTable deltaLog, @Nullable Long publishedVersion) {
        long latest = deltaLog.latestVersion(requireNonNullElse(publishedVersion, 0L));
        if (publishedVersion == null || publishedVersion >= latest) {
            return new Lag(latest, null);
        }
        Long since = timeOf(deltaLog, () -> publishedVersion + 1);
        if (since == null && publishedVersion + 1 < latest) {
            // That commit is lost or damaged. The table is at least as far behind as the next one that can be read.
            since = timeOf(deltaLog, () -> Math.max(publishedVersion + 2, deltaLog.earliestVersion()));
        }
        return new Lag(latest, since);
    }

    /** Null if that commit is lost or damaged. */
    static @Nullable Long timeOf(DeltaTable deltaLog, LongSupplier version) {
        try {
            return deltaLog.commit(version.getAsLong()).timestampMillis();
        } catch (DeltafeedException e) {
            e.throwIfTransient();
            return null;
        }
    }
}
