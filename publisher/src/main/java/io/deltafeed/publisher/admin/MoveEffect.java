package io.deltafeed.publisher.admin;

import io.deltafeed.config.PublishConfig;
import io.deltafeed.config.RowsConfig;
import io.deltafeed.publisher.table.Checkpoint;
import io.deltafeed.publisher.table.Cursor;
import io.deltafeed.publisher.table.Origin;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Says what a move repeats or skips. */
final class MoveEffect {
    private MoveEffect() {}

    static List<String> describe(
            @Nullable Checkpoint before, Checkpoint after, PublishConfig publish, @Nullable Cursor cursor) {
        List<String> effect = new ArrayList<>();
        if (!publish.lines()) {
            effect.add("Lines: they are off, so none are written.");
        } else if (before == null) {
            effect.add(
                    "Lines: " + start(after.lines())
                            + " There is no checkpoint to compare with, so whatever the topic holds from there on is repeated.");
        } else if (before.lines().epoch() != after.lines().epoch()) {
            effect.add("Lines: " + start(after.lines()) + " " + ofLines(before, after));
        }
        RowsConfig rows = publish.rows().orElse(null);
        if (rows != null
                && (before == null || before.rows().epoch() != after.rows().epoch())) {
            effect.add("Rows: " + start(after.rows())
                    + " Rows already published from there on are repeated, and earlier ones not yet published are skipped."
                    + ofRows(cursor));
            if (after.rows().snapshot() != null) {
                effect.add(
                        rows.keys().isEmpty()
                                ? "Deleted: nothing, since the rows have no keys. A consumer must empty its copy itself before the snapshot."
                                : "Deleted: each key in " + rows.topic()
                                        + " that this table has written and the snapshot lacks, also from any mirror. That includes rows that the policy now keeps back, and keys written under other settings. Other tables' keys stay.");
            }
        }
        return effect;
    }

    private static String start(Origin origin) {
        return (origin.snapshot() == null ? "start with the changes of version " : "start with a snapshot of version ")
                + origin.start() + ".";
    }

    private static String ofLines(Checkpoint before, Checkpoint after) {
        long next = before.nextVersion();
        long start = after.lines().start();
        boolean halfPublished = before.position() != null && before.position() > 0;
        if (after.lines().snapshot() != null) {
            return "Every live file is published, also those that have been before"
                    + (next <= start ? "; the changes of " + versions(next, start) + " are skipped." : ".");
        } else if (start > next) {
            return "Skipped: " + versions(next, start - 1) + ".";
        }
        // After a move, versions before the start may be in the topic too.
        long firstRepeated =
                before.lines().epoch() == 0 ? Math.max(start, before.lines().start()) : start;
        long lastRepeated = halfPublished ? next : next - 1;
        return firstRepeated <= lastRepeated
                ? "Repeated: " + versions(firstRepeated, lastRepeated) + "."
                : "No change is repeated or skipped.";
    }

    /** Rows move on while the operator decides, so this says where they are rather than what is repeated. */
    private static String ofRows(@Nullable Cursor cursor) {
        if (cursor == null || cursor.target() == null) {
            return "";
        }
        return (cursor.position() == null ? " They would have gone on with version " : " They are inside version ")
                + cursor.nextVersion() + ".";
    }

    private static String versions(long first, long last) {
        return first == last ? "version " + first : "versions " + first + " to " + last;
    }
}
