package io.deltafeed.log;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Sequence;
import io.deltafeed.log.LogSegment.CommitFile;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Ties a position to one table's history, so that another table in its place is noticed.
 *
 * @param tableId at that version; with no {@code commit}, at the next
 * @param commit the digest of that version's commit, or null if there was none to read
 */
public record Anchor(long version, String tableId, @Nullable String commit) {

    /** At a version that exists. */
    public static Anchor at(DeltaTable table, long version) {
        return table.version(version).anchor();
    }

    /** Just before a version that exists, whose predecessor the log need not hold any more. */
    public static Anchor before(DeltaTable table, long version) {
        return new Anchor(version - 1, table.stateAt(version).metadata().id(), null);
    }

    /** Fails with {@code TABLE_REPLACED} unless the table is still the one that this anchor is in. */
    public void requireIn(DeltaTable table) {
        commitsFrom(table, version + 1, version).close();
    }

    /** Whether the log still ends at this very commit. It takes no listing, and false proves nothing. */
    public boolean isHead(DeltaTable table, LogHead head) {
        try {
            return head.version() == version
                    && head.commit() != null
                    && table.versions() instanceof DeltaLog log
                    && log.digestOf(new CommitFile(version, head.commit())).equals(commit);
        } catch (DeltafeedException e) {
            e.throwIfTransient();
            return false;
        }
    }

    /** Whether another table has taken the place of the one that this anchor is in. */
    public boolean isReplacedIn(DeltaTable table) {
        try {
            requireIn(table);
            return false;
        } catch (DeltafeedException e) {
            e.throwIfTransient();
            return e.code() == ErrorCode.TABLE_REPLACED;
        }
    }

    /**
     * The commits of a range that starts at this version or the next; or {@code TABLE_REPLACED}, even if the range is
     * empty. One listing gives both the proof and the commits, so the table cannot be swapped between the two.
     */
    Sequence<Commit> commitsFrom(DeltaTable table, long firstVersion, long lastVersion) {
        if (commit != null) {
            Sequence<Commit> commits = table.commits(version, Math.max(version, lastVersion));
            try {
                Commit own = commits.next();
                if (own == null || !own.hasDigest(commit)) {
                    throw replaced("version " + version + " is not the commit that was published or read");
                }
                return firstVersion == version && version <= lastVersion ? commits.after(List.of(own)) : commits;
            } catch (DeltafeedException e) {
                commits.close();
                if (!e.code().isVersionGone()) {
                    throw e;
                }
            }
        }
        String id = nearestId(table);
        if (!id.equals(tableId)) {
            throw replaced("its id is " + id + ", and that of the table that was published or read is " + tableId);
        }
        return table.commits(firstVersion, lastVersion);
    }

    /** As near as retention allows, because some writers change the id in an ordinary commit. */
    private String nearestId(DeltaTable table) {
        for (long at = commit == null ? version + 1 : version; at <= version + 1; at++) {
            try {
                return table.stateAt(at).metadata().id();
            } catch (DeltafeedException e) {
                if (!e.code().isVersionGone()) {
                    throw e;
                }
            }
        }
        long latest = table.latestVersion();
        if (latest < version) {
            throw replaced("its log ends at version " + latest + ", before version " + version
                    + ", which was published or read");
        }
        return table.stateAt(latest).metadata().id();
    }

    private static DeltafeedException replaced(String evidence) {
        return ErrorCode.TABLE_REPLACED.error("The table has been replaced: " + evidence + ".");
    }
}
