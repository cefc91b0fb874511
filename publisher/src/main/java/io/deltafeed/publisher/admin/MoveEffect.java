package io.deltafeed.publisher.admin;

import io.deltafeed.config.PublishConfig;
import io.deltafeed.config.RowsConfig;
import io.deltafeed.publisher.table.Checkpoint;
import io.deltafeed.publisher.table.Cursor;
import io.deltafeed.publisher.table.Origin;
import io.deltafeed.publisher.table.PublishedTable;
import io.deltafeed.publisher.table.RowTarget;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Says what a move repeats, skips or deletes. */
final class MoveEffect {
    private static final String UNKNOWN_PAST =
            "to compare with, so whatever the topic holds from there on is repeated.";

    /**
     * How far lines or rows had got before the move.
     *
     * @param next the first version that is not published whole
     * @param isInside whether a part of that version is published
     */
    private record Progress(Origin origin, long next, boolean isInside) {}

    private MoveEffect() {}

    static List<String> describe(
            @Nullable Checkpoint before, Checkpoint after, PublishedTable table, @Nullable Cursor cursor) {
        PublishConfig publish = table.publish();
        List<String> effect = new ArrayList<>();
        if (!publish.lines()) {
            effect.add("Lines: they are off, so none are written.");
        } else if (before == null) {
            effect.add("Lines: " + start(after.lines()) + " There is no checkpoint " + UNKNOWN_PAST);
        } else if (before.lines().epoch() != after.lines().epoch()) {
            Progress lines = new Progress(
                    before.lines(), before.nextVersion(), before.position() != null && before.position() > 0);
            effect.add("Lines: " + start(after.lines()) + " " + compare(lines, after.lines(), "file"));
        }

        RowsConfig rows = publish.rows().orElse(null);
        boolean movesRows =
                before == null || before.rows().epoch() != after.rows().epoch();
        if (rows != null && movesRows) {
            boolean isReplaced =
                    cursor != null && cursor.target() != null && cursor.anchor().isReplacedIn(table.deltaLog());
            if (isReplaced && !rows.keys().isEmpty() && after.rows().snapshot() == null) {
                effect.add("Rows: start with a snapshot, since the table has been replaced. The later changes follow.");
            } else {
                effect.add("Rows: " + start(after.rows()) + " "
                        + (isReplaced ? "The table has been replaced." : ofRows(before, after.rows(), cursor)));
            }
            if (isReplaced || after.rows().snapshot() != null) {
                effect.add(deletions(table, cursor));
            }
        } else if (before != null
                && movesRows
                && before.lines().epoch() == after.lines().epoch()) {
            effect.add("Rows: the table has no 'rows' yet. Once you add them, they " + start(after.rows()));
        }
        return effect;
    }

    private static String start(Origin origin) {
        return (origin.snapshot() == null ? "start with the changes of version " : "start with a snapshot of version ")
                + origin.start() + ".";
    }

    private static String ofRows(@Nullable Checkpoint before, Origin after, @Nullable Cursor cursor) {
        if (before == null || cursor == null || cursor.target() == null) {
            return "There is no cursor " + UNKNOWN_PAST;
        }
        return compare(new Progress(before.rows(), cursor.nextVersion(), cursor.position() != null), after, "row");
    }

    /** @param unit what a snapshot consists of */
    private static String compare(Progress before, Origin after, String unit) {
        long next = before.next();
        long start = after.start();
        if (after.snapshot() != null) {
            return "Every live " + unit + " is published, also those that have been before"
                    + (next <= start ? "; the changes of " + versions(next, start) + " are skipped." : ".");
        } else if (start > next) {
            return "Skipped: " + versions(next, start - 1) + ".";
        }
        // After an earlier move, the topic may also hold versions from before that move's start.
        long firstRepeated =
                before.origin().epoch() == 0 ? Math.max(start, before.origin().start()) : start;
        long lastRepeated = before.isInside() ? next : next - 1;
        return firstRepeated <= lastRepeated
                ? "Repeated: " + versions(firstRepeated, lastRepeated) + "."
                : "No change is repeated or skipped.";
    }

    private static String deletions(PublishedTable table, @Nullable Cursor cursor) {
        RowsConfig rows = table.rows();
        if (rows.keys().isEmpty()) {
            return "Deleted: nothing, since the rows have no keys. A consumer must empty its copy itself first. A topic that has earlier events is not whole afterwards, so prefer a new rows.topic.";
        }
        String here = "Deleted: each key in " + rows.topic()
                + " that this table has written and the snapshot lacks, also from any mirror. That includes rows that the policy now keeps back, and keys written under other settings. Other tables' keys stay.";
        RowTarget was = cursor == null ? null : cursor.target();
        if (cursor == null || was == null || was.topic().equals(rows.topic())) {
            return here;
        }
        return here
                + (cursor.topicsLeftFor(RowTarget.of(table, "", 0)).isEmpty()
                        ? " The keys in " + was.topic()
                                + " were made under other settings or another policy, and are not repeated in the new topic. So a consumer that switches topics must start from an empty copy."
                        : " So that a consumer can switch topics, the same goes for the keys in " + was.topic()
                                + ": keep that topic until the snapshot is done.");
    }

    private static String versions(long first, long last) {
        return first == last ? "version " + first : "versions " + first + " to " + last;
    }
}
