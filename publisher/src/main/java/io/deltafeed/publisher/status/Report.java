package io.deltafeed.publisher.status;

import com.fasterxml.jackson.annotation.JsonInclude;
import org.jspecify.annotations.Nullable;

/**
 * What is known of the lines or the rows of one table. Its JSON is stored in the status topic: fields may be added, and
 * none may be renamed. Format 1 had the first three fields alone.
 *
 * @param version the last that is published whole
 * @param epoch that of the position, which rises with each move
 * @param latestVersion null if the table's log has not been read, or cannot be
 * @param behindSinceMillis the time of the oldest commit that is not published
 * @param records how many its owner has written
 * @param owner the {@link Member#id} of the process that publishes it
 * @param gap why the rows are not whole; null if they are, and for lines
 * @param progress null unless it is in a snapshot or a backlog
 * @param pause null unless the configuration holds it where it is
 * @param topic only in the status topic, for a reader that does not look for the tables itself
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record Report(
        @Nullable Long version,
        long epoch,
        @Nullable Problem problem,
        @Nullable Long latestVersion,
        @Nullable Long behindSinceMillis,
        @Nullable Long records,
        @Nullable String owner,
        @Nullable Gap gap,
        @Nullable FeedProgress progress,
        @Nullable Pause pause,
        @Nullable String topic) {

    public static final Report NONE = new Report(null, 0, null, null, null, null, null, null);

    /** A report without progress or a pause. */
    public Report(
            @Nullable Long version,
            long epoch,
            @Nullable Problem problem,
            @Nullable Long latestVersion,
            @Nullable Long behindSinceMillis,
            @Nullable Long records,
            @Nullable String owner,
            @Nullable Gap gap) {
        this(version, epoch, problem, latestVersion, behindSinceMillis, records, owner, gap, null, null, null);
    }

    Report withTopic(@Nullable String name) {
        return new Report(
                version, epoch, problem, latestVersion, behindSinceMillis, records, owner, gap, progress, pause, name);
    }

    /** Whether somebody has to act. */
    public boolean hasStopped() {
        return problem != null && !problem.passing();
    }

    /** False until its owner has looked at the table. An earlier owner's stop may still hold then. */
    public boolean saysAnything() {
        return problem != null || latestVersion != null || pause != null;
    }

    /** What stays true when nobody watches the table any more. */
    public Report withoutOwner() {
        return new Report(version, epoch, hasStopped() ? problem : null, null, behindSinceMillis, null, null, gap);
    }

    /** A stop stays, since no other fault says that it is over. */
    Report hinderedBy(@Nullable Problem fault) {
        return fault == null || hasStopped()
                ? this
                : new Report(
                        version,
                        epoch,
                        fault,
                        latestVersion,
                        behindSinceMillis,
                        records,
                        owner,
                        gap,
                        progress,
                        pause,
                        topic);
    }

    /**
     * Completes a report of rows with that of their lines. Only the lines watch the table, and the rows go no further
     * than they do. So rows that have nothing left to send are only as current as the lines.
     */
    Report following(Report lines) {
        if (lines.equals(NONE)) {
            return this;
        }
        boolean isWaiting = version == null || lines.version == null || version >= lines.version;
        Problem shared =
                lines.problem != null && (isWaiting || lines.latestVersion == null) ? lines.problem.forRows() : null;
        Pause held = isWaiting && lines.pause != null ? lines.pause : pause;
        Long latest;
        if (lines.latestVersion == null) {
            latest = isWaiting ? null : latestVersion;
        } else if (latestVersion == null) {
            latest = problem != null || shared != null || held != null ? lines.latestVersion : null;
        } else {
            latest = Math.max(latestVersion, lines.latestVersion);
        }
        boolean knowsOwnLag = !isWaiting && version != null && latestVersion != null && version < latestVersion;
        Long since = knowsOwnLag || lines.behindSinceMillis == null ? behindSinceMillis : lines.behindSinceMillis;
        return new Report(
                version,
                epoch,
                problem != null ? problem : shared,
                latest,
                since,
                records,
                owner,
                gap,
                progress,
                held,
                topic);
    }
}
