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
 * @param progress null unless it is working through a snapshot or a backlog
 * @param pause null unless the table is paused; a problem still decides the state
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
        @Nullable Gap gap,
        @Nullable FeedProgress progress,
        Pause.@Nullable Outlook pause) {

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
        FeedProgress progress = report.progress();
        // A snapshot that heals the topic is work to do, although its version has been published.
        boolean isInSnapshot = progress != null && FeedProgress.SNAPSHOT.equals(progress.kind());
        Pause pause = report.pause();
        State state;
        if (problem != null) {
            state = problem.passing() ? State.RETRYING : State.STOPPED;
        } else if (pause != null) {
            state = State.PAUSED;
        } else if (version == null || latest == null) {
            state = State.STARTING;
        } else {
            state = lagVersions == 0 && !isInSnapshot ? State.CURRENT : State.BEHIND;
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
                lagVersions > 0 || (problem == null && version != null && latest != null),
                report.records(),
                problem,
                owner,
                hasRows ? report.gap() == null : null,
                hasRows ? report.gap() : null,
                state == State.BEHIND ? progress : null,
                pause == null ? null : pause.at(nowMillis));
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
                otherGap,
                progress,
                pause);
    }

    /** Whether it is paused, and has used up half of the time for which its unpublished history is safe. */
    public boolean risksHistory() {
        return pause != null && pause.historyAtRisk();
    }

    public Id id() {
        return new Id(table, part);
    }
}
