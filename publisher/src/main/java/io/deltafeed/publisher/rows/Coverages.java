package io.deltafeed.publisher.rows;

import static java.util.Objects.requireNonNullElse;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.log.DeltaTable;
import io.deltafeed.log.Start;
import io.deltafeed.publisher.table.Coverage;
import io.deltafeed.publisher.table.Cursor;
import io.deltafeed.publisher.table.Origin;
import io.deltafeed.publisher.table.PublishedTable;
import io.deltafeed.publisher.table.RowTarget;
import io.deltafeed.rows.RowSchemas;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Works out whether a consumer of a rows topic gets the table. It may wait for storage. */
final class Coverages {
    private Coverages() {}

    /** The cursor in the present format. Releases did not record all that can leave a topic wrong, so the log is asked. */
    static Cursor migrated(PublishedTable table, Cursor stored, Origin origin) {
        if ((stored.format() == Cursor.FORMAT && stored.coverage() != null) || stored.target() == null) {
            return stored;
        }
        Coverage recorded = stored.coverage();
        Coverage coverage = recorded == null || recorded == Coverage.LATE_START ? fromNothing(table, origin) : recorded;
        return stored.withCoverage(
                hasPassedSchemaChange(table, stored, origin) ? coverage.after(Coverage.SCHEMA_CHANGED) : coverage);
    }

    /**
     * The coverage of rows that start, or start again, at an origin.
     *
     * @param before the cursor that a move replaces
     * @param hasEvents whether the target's topic has had events of this table
     */
    static Coverage afterStart(
            PublishedTable table, Origin origin, @Nullable Cursor before, RowTarget target, BooleanSupplier hasEvents) {
        boolean isKeyed = !target.keys().isEmpty();
        if (before == null || (isKeyed && origin.snapshot() != null)) {
            return fromNothing(table, origin);
        }
        RowTarget was = before.target();
        boolean isReplaced = was != null && before.anchor().isReplacedIn(table.deltaLog());
        if (isReplaced && (isKeyed || hasEvents.getAsBoolean())) {
            return Coverage.REPLACED;
        } else if (!hasEvents.getAsBoolean()) {
            return fromNothing(table, origin);
        } else if (was == null || !was.isInTopicOf(target)) {
            return Coverage.CURSOR_LOST;
        }
        Coverage earlier = requireNonNullElse(before.coverage(), Coverage.WHOLE);
        boolean isReplayed =
                isKeyed && origin.start() == 0 && (earlier == Coverage.LATE_START || earlier == Coverage.SKIPPED);
        return (isReplayed ? Coverage.WHOLE : earlier)
                .after(was.placesKeysLike(target) ? Coverage.WHOLE : Coverage.SETTINGS_CHANGED)
                .after(was.coverageUnder(target))
                .after(ofMove(before, origin, isKeyed));
    }

    /** With keys, events that are sent again do no harm. */
    private static Coverage ofMove(Cursor before, Origin origin, boolean isKeyed) {
        boolean repeats =
                origin.snapshot() != null || origin.start() <= before.anchor().version();
        if (!isKeyed && repeats) {
            return Coverage.REPEATED;
        }
        boolean skips = origin.start() > before.nextVersion() || before.snapshot() != null;
        return skips ? Coverage.SKIPPED : Coverage.WHOLE;
    }

    /** The coverage of a topic that holds only the events from the origin on. */
    private static Coverage fromNothing(PublishedTable table, Origin origin) {
        if (origin.snapshot() != null || table.deltaLog().wasEmptyBefore(origin.start())) {
            return Coverage.WHOLE;
        }
        return isEarliestOfARelease(table, origin) ? Coverage.HISTORY_MISSING : Coverage.LATE_START;
    }

    /** Releases pinned {@code earliest} without a snapshot. Since {@code from} may have been edited, the log must agree. They had no {@code feed: auto}, so that was {@code changes} then. */
    private static boolean isEarliestOfARelease(PublishedTable table, Origin origin) {
        return origin.epoch() == 0
                && table.publish().from() == Start.EARLIEST
                && origin.start() <= table.deltaLog().latestVersion()
                && table.versions()
                        .lacksHistoryBefore(
                                origin.start(), table.publish().feed().at(true));
    }

    private static boolean hasPassedSchemaChange(PublishedTable table, Cursor cursor, Origin origin) {
        DeltaTable deltaLog = table.deltaLog();
        long first = Math.max(origin.start(), deltaLog.earliestVersion());
        long last = cursor.anchor().version();
        try {
            return first < last && RowSchemas.outdateCopies(deltaLog, table.rowOptions(), first, last);
        } catch (DeltafeedException e) {
            e.throwIfTransient();
            // If the two schemas cannot be compared, nothing shows that the topic is right.
            return true;
        }
    }
}
