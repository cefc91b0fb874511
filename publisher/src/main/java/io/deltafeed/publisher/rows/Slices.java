package io.deltafeed.publisher.rows;

import java.time.Duration;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps transactions far below their timeout. A slice is what one table adds to a transaction, and all tables with work
 * share the time for slices. Thread-safe.
 */
final class Slices {
    /** How long one transaction may collect events, for all its tables together. */
    static final Duration TRANSACTION = Duration.ofMillis(200);

    private static final int CROWD = 16;

    private final Supplier<Duration> patience;
    private int busyTables;
    private int limitedTables;
    private long limitedNanos;
    private long windowStartNanos;
    private long waitedNanos;

    /** @param patience how long a slice may wait for a reader, which spares a small commit a tick's round trip */
    Slices(Supplier<Duration> patience) {
        this.patience = patience;
    }

    /**
     * Counts a table that has a tick on its way, and so will soon want a slice; or with -1 stops counting it.
     *
     * @param limited how long its last slice took, if a limit ended that
     */
    synchronized void addBusyTable(int sign, @Nullable Duration limited) {
        busyTables += sign;
        if (limited != null) {
            limitedTables += sign;
            limitedNanos += sign * limited.toNanos();
        }
    }

    /** The busy tables, and the one whose slice it is. */
    synchronized int tablesWithWork() {
        return 1 + busyTables;
    }

    /** Whether so many tables want a slice that none may wait for its reader, or have a commit of its own. */
    synchronized boolean isCrowded() {
        return busyTables - limitedTables > CROWD;
    }

    /** The time that limited tables leave unused goes to the others. */
    synchronized Duration nextLength() {
        long evenNanos = TRANSACTION.toNanos() / tablesWithWork();
        return Duration.ofNanos(
                Math.max(evenNanos, (TRANSACTION.toNanos() - limitedNanos) / (tablesWithWork() - limitedTables)));
    }

    /** Waiting takes half of the time at most, however many tables have a slow store. */
    synchronized Duration patience(long nowNanos) {
        if (Math.abs(nowNanos - windowStartNanos) > TRANSACTION.toNanos()) {
            windowStartNanos = nowNanos;
            waitedNanos = 0;
        }
        return !isCrowded() && waitedNanos < TRANSACTION.toNanos() / 2 ? patience.get() : Duration.ZERO;
    }

    synchronized void waited(long nanos) {
        waitedNanos += nanos;
    }
}
