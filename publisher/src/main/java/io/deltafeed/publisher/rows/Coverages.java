package io.deltafeed.publisher.rows;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.publisher.table.Coverage;
import io.deltafeed.publisher.table.Cursor;
import io.deltafeed.publisher.table.Origin;
import io.deltafeed.publisher.table.PublishedTable;
import io.deltafeed.publisher.table.RowTarget;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Works out whether a keyed topic will hold the whole table. It may wait for storage. */
final class Coverages {
    private Coverages() {}

    /** The coverage of a stored cursor, or null without keys. If the cursor has none recorded, it is worked out from the origin. */
    static @Nullable Coverage of(PublishedTable table, Cursor cursor, Origin origin) {
        if (cursor.target() == null || cursor.target().keys().isEmpty()) {
            return null;
        }
        return cursor.coverage() != null ? cursor.coverage() : fromNothing(table, origin);
    }

    /** @param before the cursor that a move replaces */
    static Coverage afterStart(PublishedTable table, Origin origin, @Nullable Cursor before, RowTarget target) {
        RowTarget was = before == null ? null : before.target();
        if (origin.snapshot() != null
                || before == null
                || was == null
                || !was.topic().equals(target.topic())
                || !was.topicId().equals(target.topicId())) {
            return fromNothing(table, origin);
        } else if (!was.placesKeysLike(target)) {
            return Coverage.SETTINGS_CHANGED;
        } else if (!Objects.equals(was.policy(), target.policy()) || before.coverage() == Coverage.POLICY_CHANGED) {
            return Coverage.POLICY_CHANGED;
        } else if (origin.start() > before.nextVersion() || before.snapshot() != null) {
            return Coverage.SKIPPED;
        }
        return before.coverage() == Coverage.WHOLE ? Coverage.WHOLE : fromNothing(table, origin);
    }

    /** The coverage of a topic that holds only the events from the origin on. */
    static Coverage fromNothing(PublishedTable table, Origin origin) {
        return origin.snapshot() != null || origin.start() == 0 || wasEmptyAt(table, origin.start() - 1)
                ? Coverage.WHOLE
                : Coverage.LATE_START;
    }

    private static boolean wasEmptyAt(PublishedTable table, long version) {
        try {
            return table.deltaLog().snapshot(version).files().first() == null;
        } catch (DeltafeedException e) {
            if (e.isPassing()) {
                throw e;
            }
            return false;
        }
    }
}
