package io.deltafeed.log;

import io.deltafeed.actions.TableState;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Sequence;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Ties a position to one table's history, so that another table in its place is noticed.
 *
 * @param tableId at that version; with no {@code commit}, at the next
 * @param commit the digest of that version's commit, or null if there was none to read
 */
public record Anchor(long version, String tableId, @Nullable String commit) {
    public static Anchor of(Commit commit, TableState stateAtCommit) {
        return new Anchor(commit.version(), stateAtCommit.metadata().id(), commit.digest());
    }

    /**
     * The commits from {@code firstVersion}, which is this version or the next, to the latest; or {@code TABLE_REPLACED}.
     * One listing gives both the proof and the commits, so the table cannot be swapped between the two.
     */
    public Sequence<Commit> commitsFrom(DeltaTable table, long firstVersion, long latestVersion) {
        if (latestVersion < version) {
            throw replaced("its log ends at version " + latestVersion + ", before version " + version
                    + ", which was published or read");
        }
        if (commit != null) {
            Sequence<Commit> commits = table.commits(version, latestVersion);
            try {
                Commit own = commits.next();
                if (own == null || !own.digest().equals(commit)) {
                    throw replaced("version " + version + " is not the commit that was published or read");
                }
                return firstVersion == version ? commits.after(List.of(own)) : commits;
            } catch (DeltafeedException e) {
                commits.close();
                if (!isGone(e)) {
                    throw e;
                }
            }
        }
        String id = nearestId(table, latestVersion);
        if (!id.equals(tableId)) {
            throw replaced("its id is " + id + ", and that of the table that was published or read is " + tableId);
        }
        return table.commits(firstVersion, latestVersion);
    }

    /** Just before a version, whose predecessor the log need not hold any more. */
    public static Anchor before(long version, TableState stateAtVersion) {
        return new Anchor(version - 1, stateAtVersion.metadata().id(), null);
    }

    /** Fails with {@code TABLE_REPLACED} unless the table is still the one that this anchor is in. */
    public void requireIn(DeltaTable table, long latestVersion) {
        commitsFrom(table, version + 1, latestVersion).close();
    }

    /** Whether another table has taken the place of the one that this anchor is in. */
    public boolean isReplacedIn(DeltaTable table) {
        try {
            requireIn(table, table.latestVersion());
            return false;
        } catch (DeltafeedException e) {
            if (e.isPassing()) {
                throw e;
            }
            return e.code() == ErrorCode.TABLE_REPLACED;
        }
    }

    /** As near as retention allows, because some writers change the id in an ordinary commit. */
    private String nearestId(DeltaTable table, long latestVersion) {
        for (long at = commit == null ? version + 1 : version; at <= version + 1 && at < latestVersion; at++) {
            try {
                return table.stateAt(at).metadata().id();
            } catch (DeltafeedException e) {
                if (!isGone(e)) {
                    throw e;
                }
            }
        }
        return table.stateAt(latestVersion).metadata().id();
    }

    private static boolean isGone(DeltafeedException e) {
        return e.code() == ErrorCode.HISTORY_LOST || e.code() == ErrorCode.COMMIT_MISSING;
    }

    private static DeltafeedException replaced(String evidence) {
        return ErrorCode.TABLE_REPLACED.error("The table has been replaced: " + evidence + ".");
    }
}
