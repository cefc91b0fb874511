package io.deltafeed.publisher.lines;

import java.time.Duration;

/** How long a table rests between polls. */
record Pace(Duration pollInterval) {
    private static final int QUIET_SHARE = 20;
    private static final int MAX_SLOWDOWN = 20;

    /** A twentieth of the time for which the table has been quiet, from one to twenty poll intervals. */
    Duration afterQuiet(Duration quiet) {
        long intervalNanos = pollInterval.toNanos();
        long shareNanos = quiet.toNanos() / QUIET_SHARE;
        return Duration.ofNanos(Math.min(Math.max(shareNanos, intervalNanos), intervalNanos * MAX_SLOWDOWN));
    }
}
