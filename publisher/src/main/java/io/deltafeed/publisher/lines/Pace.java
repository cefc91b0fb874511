package io.deltafeed.publisher.lines;

import java.time.Duration;

/** How long a table rests between polls, and which polls list its log. */
record Pace(Duration pollInterval, Duration listInterval) {
    private static final int QUIET_SHARE = 20;
    private static final int MAX_SLOWDOWN = 20;

    /** A twentieth of the time for which the table has been quiet, from one to twenty poll intervals. */
    Duration afterQuiet(Duration quiet) {
        long intervalNanos = pollInterval.toNanos();
        long shareNanos = quiet.toNanos() / QUIET_SHARE;
        return Duration.ofNanos(Math.min(Math.max(shareNanos, intervalNanos), intervalNanos * MAX_SLOWDOWN));
    }

    /**
     * Whether a poll must list the log. Asking for the next commit by name costs a twelfth as much, but it cannot see a
     * gap or another table, and it adds a call when it finds a commit. So a busy table is always listed, and a quiet one
     * each time that its quiet has doubled.
     */
    boolean needsListing(Duration quiet, Duration sinceListing) {
        boolean isBusy = afterQuiet(quiet).equals(pollInterval);
        return isBusy
                || sinceListing.multipliedBy(2).compareTo(quiet) >= 0
                || sinceListing.compareTo(listInterval) >= 0;
    }
}
