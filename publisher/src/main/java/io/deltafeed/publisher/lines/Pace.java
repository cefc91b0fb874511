package io.deltafeed.publisher.lines;

import java.time.Duration;

/** How long a table rests between polls. */
record Pace(Duration pollInterval) {
    private static final int QUIET_SHARE = 20;
    private static final int MAX_SLOWDOWN = 20;

    /** A twentieth of the time for which the table has been quiet, from one to twenty poll intervals. */
    Duration afterQuiet(Duration quiet) {
        return min(max(quiet.dividedBy(QUIET_SHARE), pollInterval), pollInterval.multipliedBy(MAX_SLOWDOWN));
    }

    private static Duration min(Duration a, Duration b) {
        return a.compareTo(b) <= 0 ? a : b;
    }

    private static Duration max(Duration a, Duration b) {
        return a.compareTo(b) >= 0 ? a : b;
    }
}
