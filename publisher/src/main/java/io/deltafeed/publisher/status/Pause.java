package io.deltafeed.publisher.status;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.kernel.Retention;
import io.deltafeed.log.DeltaTable;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * What is known of a paused table's unpublished history. Its JSON is part of a {@link Report}.
 *
 * @param oldestCommitMillis the time of the oldest commit that is not published; null if there is none
 * @param retentionMillis how long the table protects a commit and its files
 * @param lostVersion that oldest version, if it can no longer be read
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record Pause(
        @Nullable Long oldestCommitMillis,
        @Nullable Long retentionMillis,
        @Nullable Long lostVersion) {
    /** Nothing is unpublished, or nobody has looked yet. */
    public static final Pause NO_HISTORY = new Pause(null, null, null);

    private static final DateTimeFormatter MINUTE =
            DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm 'UTC'", Locale.ROOT).withZone(ZoneOffset.UTC);

    /**
     * A pause as the status shows it at one moment.
     *
     * @param cleanableFrom when the unpublished history loses its protection; null if that is not known, or there is none
     * @param secondsLeft until then, and 0 afterwards
     * @param historyAtRisk true once half of the protected time has passed
     */
    public record Outlook(
            @Nullable Instant cleanableFrom,
            @Nullable Long secondsLeft,
            boolean historyAtRisk,
            @Nullable String message) {}

    /** Reads the table's log, and so waits for storage. */
    public static Pause measure(DeltaTable deltaLog, @Nullable Long publishedVersion, long latestVersion) {
        if (publishedVersion == null || publishedVersion >= latestVersion) {
            return NO_HISTORY;
        }
        Long oldest = Lag.timeOf(deltaLog, () -> publishedVersion + 1);
        return oldest == null
                ? new Pause(null, null, publishedVersion + 1)
                : new Pause(
                        oldest,
                        retention(deltaLog, publishedVersion + 1, latestVersion).toMillis(),
                        null);
    }

    private static Duration retention(DeltaTable deltaLog, long oldestVersion, long latestVersion) {
        try {
            return Retention.of(deltaLog.stateAt(latestVersion).metadata());
        } catch (DeltafeedException e) {
            e.throwIfTransient();
            // A damaged later commit must not silence the warning.
            return Retention.of(deltaLog.stateAt(oldestVersion).metadata());
        }
    }

    Outlook at(long nowMillis) {
        if (lostVersion != null) {
            return new Outlook(
                    null,
                    0L,
                    true,
                    "Version " + lostVersion
                            + " is not published, and can no longer be read. When the pause ends, the table cannot go on from there.");
        } else if (oldestCommitMillis == null || retentionMillis == null) {
            return new Outlook(null, null, false, null);
        }
        Instant cleanable = Instant.ofEpochMilli(oldestCommitMillis + retentionMillis);
        long leftMillis = Math.max(0, cleanable.toEpochMilli() - nowMillis);
        boolean isAtRisk = leftMillis <= retentionMillis / 2;
        String fact = leftMillis > 0
                ? "Its unpublished history can be cleaned from " + MINUTE.format(cleanable) + "."
                : "Its unpublished history has been open to cleaning since " + MINUTE.format(cleanable) + ".";
        String remedy = " Remove 'paused: true', or raise the table's delta.deletedFileRetentionDuration and"
                + " delta.logRetentionDuration.";
        return new Outlook(cleanable, leftMillis / 1000, isAtRisk, isAtRisk ? fact + remedy : fact);
    }
}
