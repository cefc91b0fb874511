package io.deltafeed.publisher.status;

import io.deltafeed.core.ErrorCode;
import org.jspecify.annotations.Nullable;

/**
 * How far the lines or the rows of one table have got. Its JSON is what {@code status --json} and {@code /status} give.
 *
 * @param version the last that is published whole; null before the table has started, and -1 before version 0
 * @param latestVersion null if the table could not be read
 * @param lagSeconds the age of the oldest commit that is not published
 * @param lagKnown false if both lags are 0 only because nobody can tell
 * @param records how many its owner has written; null in {@code deltafeed status}
 * @param owner the name of the publisher that has it now
 * @param whole whether a consumer that applies the row events gets the table; null for lines, and before the rows have started
 * @param gap why {@code whole} is false
 */
public record FeedStatus(
        String table,
        Part part,
        String topic,
        State state,
        @Nullable Long version,
        @Nullable Long latestVersion,
        long lagVersions,
        long lagSeconds,
        boolean lagKnown,
        @Nullable Long records,
        @Nullable Problem problem,
        @Nullable String owner,
        @Nullable Boolean whole,
        @Nullable Gap gap) {

    public record Id(String table, Part part) {
        /** The name that logs and commands show. */
        @Override
        public String toString() {
            return part == Part.LINES ? table : table + " (rows)";
        }
    }

    /** Works out the state and the lag. */
    public static FeedStatus of(Id id, String topic, Report report, @Nullable String owner, long nowMillis) {
        Long version = report.version();
        Long latest = report.latestVersion();
        Long since = report.behindSinceMillis();
        Problem problem = report.problem();
        // The versions of another table cannot be compared with the published ones.
        boolean isReplaced = problem != null && problem.code().equals(ErrorCode.TABLE_REPLACED.name());
        long lagVersions = version == null || latest == null || isReplaced ? 0 : Math.max(0, latest - version);
        State state;
        if (problem != null) {
            state = problem.passing() ? State.RETRYING : State.STOPPED;
        } else if (version == null || latest == null) {
            state = State.STARTING;
        } else {
            state = lagVersions == 0 ? State.CURRENT : State.BEHIND;
        }
        boolean hasRows = id.part() == Part.ROWS && version != null;
        return new FeedStatus(
                id.table(),
                id.part(),
                topic,
                state,
                version,
                latest,
                lagVersions,
                lagVersions == 0 || since == null ? 0 : Math.max(0, (nowMillis - since) / 1000),
                lagVersions > 0 || state == State.CURRENT,
                report.records(),
                problem,
                owner,
                hasRows ? report.gap() == null : null,
                hasRows ? report.gap() : null);
    }

    FeedStatus with(@Nullable Problem otherProblem, @Nullable Gap otherGap) {
        return new FeedStatus(
                table,
                part,
                topic,
                state,
                version,
                latestVersion,
                lagVersions,
                lagSeconds,
                lagKnown,
                records,
                otherProblem,
                owner,
                whole,
                otherGap);
    }

    public Id id() {
        return new Id(table, part);
    }
}
