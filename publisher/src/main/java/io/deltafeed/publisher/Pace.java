package io.deltafeed.publisher;

import java.time.Duration;

/** How long a table rests between steps. */
record Pace(Duration pollInterval) {
    private static final int QUIET_SHARE = 20;
    private static final int MAX_SLOWDOWN = 20;
    private static final Duration FIRST_RETRY = Duration.ofMillis(500);
    private static final Duration MAX_RETRY = Duration.ofSeconds(10);
    private static final Duration MAX_STOPPED_RETRY = Duration.ofSeconds(30);

    /** A twentieth of the time for which the table has been quiet, from one to twenty poll intervals. */
    Duration afterQuiet(Duration quiet) {
        return min(max(quiet.dividedBy(QUIET_SHARE), pollInterval), pollInterval.multipliedBy(MAX_SLOWDOWN));
    }

    /** Doubles with each failure in a row. */
    Duration afterFailures(int failures, boolean passing) {
        return min(FIRST_RETRY.multipliedBy(1L << Math.min(failures - 1, 10)), passing ? MAX_RETRY : MAX_STOPPED_RETRY);
    }

    private static Duration min(Duration a, Duration b) {
        return a.compareTo(b) <= 0 ? a : b;
    }

    private static Duration max(Duration a, Duration b) {
        return a.compareTo(b) >= 0 ? a : b;
    }
}
