package io.deltafeed.publisher.status;

import org.jspecify.annotations.Nullable;

/**
 * How far the lines or the rows of one table have got. Its JSON is what {@code status --json} prints.
 *
 * @param version the last that is published whole; null before the start is pinned, and -1 before version 0
 * @param latestVersion null if the table could not be read
 * @param lagSeconds the age of the oldest commit that is not published
 * @param records written by this process; null where the status was read from Kafka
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
        @Nullable Long records,
        @Nullable Problem problem) {

    public record Id(String table, Part part) {
        /** As logs name it. */
        @Override
        public String toString() {
            return part == Part.LINES ? table : table + " (rows)";
        }
    }

    /** Works out the state and the lag. {@code lagMillis} counts only if the table is behind. */
    public static FeedStatus of(
            Id id,
            String topic,
            @Nullable Long version,
            @Nullable Long latestVersion,
            long lagMillis,
            @Nullable Long records,
            @Nullable Problem problem) {
        long lagVersions = version == null || latestVersion == null ? 0 : Math.max(0, latestVersion - version);
        State state;
        if (problem != null) {
            state = problem.passing() ? State.RETRYING : State.STOPPED;
        } else if (version == null || latestVersion == null) {
            state = State.STARTING;
        } else {
            state = lagVersions == 0 ? State.CURRENT : State.BEHIND;
        }
        long lagSeconds = lagVersions == 0 ? 0 : Math.max(0, lagMillis / 1000);
        return new FeedStatus(
                id.table(), id.part(), topic, state, version, latestVersion, lagVersions, lagSeconds, records, problem);
    }

    public Id id() {
        return new Id(table, part);
    }
}
