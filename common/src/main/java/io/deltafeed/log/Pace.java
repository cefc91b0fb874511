package io.deltafeed.log;

import java.time.Duration;

/**
 * How long a {@link LogFollower} rests between polls, and which polls list the log.
 *
 * @param longestInterval what the rest grows to while the table is quiet
 * @param listInterval the longest time without a listing
 */
public record Pace(Duration pollInterval, Duration longestInterval, Duration listInterval) {
    private static final int QUIET_SHARE = 20;
    private static final int MAX_SLOWDOWN = 20;

    /** A store's quiet tables are together polled no more often than this many would be. */
    private static final int TABLES_AT_FULL_PACE = 1000;

    /** Lists the log at a fixed interval. */
    public static Pace steady(Duration interval) {
        return new Pace(interval, interval, interval);
    }

    /** Polls a quiet table less often, down to once in twenty intervals. */
    public static Pace slowing(Duration pollInterval, Duration listInterval) {
        return new Pace(pollInterval, pollInterval.multipliedBy(MAX_SLOWDOWN), listInterval);
    }

    /** A twentieth of the time for which the table has been quiet, within the two intervals. */
    Duration afterQuiet(Duration quiet) {
        long shareNanos = quiet.toNanos() / QUIET_SHARE;
        return Duration.ofNanos(Math.min(Math.max(shareNanos, pollInterval.toNanos()), longestInterval.toNanos()));
    }

    /** Whether the rest has grown as far as it will. A steady pace never grows. */
    boolean isDormant(Duration quiet) {
        return !isBusy(quiet) && afterQuiet(quiet).equals(longestInterval);
    }

    boolean isBusy(Duration quiet) {
        return afterQuiet(quiet).equals(pollInterval);
    }

    /** Whether so many tables of one store are followed that its dormant tables must be polled less often. */
    boolean isCrowded(int tables) {
        return tables > TABLES_AT_FULL_PACE && !longestInterval.equals(pollInterval);
    }

    /** The rest of a dormant table, whose store has that many followed tables. */
    Duration whileDormant(int tables) {
        return isCrowded(tables)
                ? longestInterval.multipliedBy(tables).dividedBy(TABLES_AT_FULL_PACE)
                : longestInterval;
    }

    /**
     * Whether a poll must list the log. Asking for the next commit by name costs a twelfth as much, but it cannot see a
     * gap or another table, and it adds a call when it finds a commit. So a busy table is always listed, and a quiet one
     * each time that its quiet has doubled.
     */
    boolean needsListing(Duration quiet, Duration sinceListing) {
        return isBusy(quiet)
                || sinceListing.multipliedBy(2).compareTo(quiet) >= 0
                || sinceListing.compareTo(listInterval) >= 0;
    }
}
