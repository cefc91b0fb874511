package io.deltafeed.publisher.verify;

import static java.util.Objects.requireNonNull;

import io.deltafeed.publisher.table.PublishedTable;
import io.deltafeed.publisher.verify.Entry.Kind;
import io.deltafeed.rows.DuplicateKeys;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Compares each key's last record with the table's row. A record of a half-published version is compared with that
 * version's row, since compaction may have removed the record before it.
 */
final class KeyJudge implements Judge {
    /** The rows that one version has under the present key. */
    private static final class Rows {
        long count;
        boolean hasMatch;

        @Nullable
        Entry any;
    }

    private final PublishedTable table;
    private final RowsCut cut;
    private final Entries entries;
    private final Differences found;

    /** Whether there are rejects whose keys are not known. */
    private boolean hasUnnamedRejects;

    private @Nullable Entry last;
    private @Nullable Entry reject;
    private boolean hasLaterRecord;
    private Rows published = new Rows();
    private Rows next = new Rows();

    private long foreignKeys;
    private boolean hasUndecidedKeys;
    private boolean isRepeating;

    /** @param hasLostRejects whether retention has removed a part of the rejects topic */
    KeyJudge(PublishedTable table, RowsCut cut, Entries entries, Differences found, boolean hasLostRejects) {
        this.table = table;
        this.cut = cut;
        this.entries = entries;
        this.found = found;
        this.hasUnnamedRejects = hasLostRejects;
    }

    @Override
    public void add(Entry entry) {
        switch (entry.kind()) {
            case PUT, DELETE, FOREIGN, OF_ANOTHER_TABLE -> {
                last = entry;
                // A tombstone may be another table's, and its version with it.
                isRepeating |= cut.willRepeat(entry.version())
                        && (entry.kind() == Kind.PUT || !table.rows().form().tableInKey());
            }
            case LATER -> hasLaterRecord = true;
            case REJECTED_IN_SNAPSHOT, REJECTED_PUT -> reject = entry;
            case REJECTED_DELETE -> {}
            case ROW, NEXT_ROW -> {
                Rows rows = entry.kind() == Kind.ROW ? published : next;
                rows.count++;
                rows.any = entry;
                rows.hasMatch |= last != null && last.kind() == Kind.PUT && last.digest() == entry.digest();
            }
        }
    }

    @Override
    public void endKey(ByteBuffer key) {
        Rows rows = isAtNextVersion() ? next : published;
        Entry live = last == null || last.kind() == Kind.DELETE ? null : last;
        Differences.Kind difference = differenceOf(rows, live);
        found.countCompared(published.count);
        hasUnnamedRejects |= reject != null && Entry.keyIn(key).length == 0;
        if (rows.count > 1) {
            count(Differences.Kind.DUPLICATE, key, rows, live);
        }
        if (difference == Differences.Kind.REJECTED) {
            count(difference, key, rows, live);
        } else if (difference != null && hasLaterRecord) {
            // The later record may have let compaction remove the one that belongs to this version.
            hasUndecidedKeys = true;
        } else if (difference != null) {
            count(difference, key, rows, live);
            found.sample(key);
            foreignKeys +=
                    difference == Differences.Kind.EXTRA && requireNonNull(live).kind() == Kind.FOREIGN ? 1 : 0;
        }
        last = null;
        reject = null;
        hasLaterRecord = false;
        published = new Rows();
        next = new Rows();
    }

    @Override
    public void conclude() {
        if (isRepeating && found.isWrong()) {
            throw new Unsettled("The rows were moved back, and have not caught up yet.");
        } else if (hasUndecidedKeys && !found.isWrong()) {
            throw new Unsettled("Some keys differ, but each changed again while the topic was being read. Try again.");
        }
        boolean hasDuplicates = found.count(Differences.Kind.DUPLICATE) > 0;
        if (hasDuplicates && table.rows().duplicateKeys() == DuplicateKeys.STOP) {
            found.conclude(
                    Verdict.DIFFERENT,
                    "The table has several rows with one key, and a mirror keeps only one. Correct the keys or the table's rows, and then run: "
                            + Judge.snapshotOf(table));
        } else if (hasDuplicates) {
            found.note("The table has several rows with one key, which 'duplicateKeys: allow' accepts.");
        }
        if (foreignKeys > 0) {
            found.conclude(
                    Verdict.DIFFERENT,
                    "Another program wrote " + foreignKeys
                            + " of the extra records, and deltafeed deletes only its own. " + Judge.inNewTopic(table));
        } else if (found.isWrong()) {
            found.conclude(Verdict.DIFFERENT, "To repair it, run: " + Judge.snapshotOf(table));
        }
    }

    private boolean isAtNextVersion() {
        if (!cut.isInsideAVersion()) {
            return false;
        } else if (last != null && (last.version() >= 0 || last.kind() != Kind.DELETE)) {
            return last.version() == cut.lastVersion();
        }
        // The key's tombstone has expired, or has no version. It may have been the next version's.
        return published.count > 0 && (next.count == 0 || (reject != null && reject.version() == cut.lastVersion()));
    }

    private Differences.@Nullable Kind differenceOf(Rows rows, @Nullable Entry live) {
        if (rows.any == null) {
            return live == null || live.kind() == Kind.OF_ANOTHER_TABLE ? null : Differences.Kind.EXTRA;
        } else if (live == null) {
            return isRejected(rows.any) ? Differences.Kind.REJECTED : Differences.Kind.MISSING;
        }
        return rows.hasMatch ? null : Differences.Kind.DIFFERENT;
    }

    /** A reject of long ago excuses nothing: the row must still be unsendable, or the reject must be the key's last news. */
    private boolean isRejected(Entry row) {
        if (reject == null) {
            return row.isUnsendable() && hasUnnamedRejects;
        }
        return row.isUnsendable()
                || (last != null
                        && last.version() == reject.version()
                        && reject.version() >= cut.origin().start());
    }

    private void count(Differences.Kind kind, ByteBuffer key, Rows rows, @Nullable Entry live) {
        found.add(
                kind,
                1,
                () -> entries.describeKey(key),
                rows.any == null ? null : rows.any.text(),
                live == null ? null : live.text());
    }
}
