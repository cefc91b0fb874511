package io.deltafeed.sharing;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import java.time.Instant;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Finds out which versions a share gives. Servers refuse a version in their own words, so this goes by what they do: whether
 * they give the version's state, and whether they give that of the latest. Thread-safe.
 */
final class SharedPast {
    private static final String WITHOUT_HISTORY_REMEDY =
            "Only its latest rows can be read: once, from snapshot; or after each commit, with keys and"
                    + " 'recover: snapshot' under 'publish'. For its changes, ask the provider to share the table with history.";

    private final TableCalls calls;
    private final LatestVersion latest;
    private volatile long knownEarliest;

    /** The version that was the latest when its history was last refused. */
    private volatile @Nullable CommitWithoutHistory onlyVersion;

    SharedPast(TableCalls calls, LatestVersion latest) {
        this.calls = calls;
        this.latest = latest;
    }

    /**
     * Asks a question about a version, and explains a refusal.
     *
     * @param withoutHistory answers in its place if the table has no shared history, and the version is its latest
     */
    <T> T ask(long version, Supplier<T> question, Function<CommitWithoutHistory, T> withoutHistory) {
        if (latest.atLeast(version) < version) {
            throw notCommitted(version);
        }
        try {
            return question.get();
        } catch (DeltafeedException refusal) {
            if (refusal.code() != ErrorCode.HISTORY_LOST) {
                throw refusal;
            }
            return withoutHistory.apply(onlyVersion(version, refusal));
        }
    }

    /** Whether the share gives that version. A damaged one counts, so that nobody starts behind it unawares. */
    boolean has(long version) {
        try {
            calls.stateAt(version);
            return true;
        } catch (DeltafeedException e) {
            if (e.code().fault() != ErrorCode.Fault.TABLE || e.code() == ErrorCode.TABLE_NOT_FOUND) {
                throw e;
            }
            return e.code() != ErrorCode.HISTORY_LOST;
        }
    }

    /** The protocol has no call for this, so it is searched for. It is the latest version if history is not shared. */
    long earliestVersion() {
        long high = latest.get();
        long known = Math.min(knownEarliest, high);
        if (has(known)) {
            high = known;
        } else if (!has(high)) {
            return high;
        }
        // A provider may also share more than before.
        long low = known == 0 || !has(known - 1) ? known : 0;
        while (low < high) {
            long middle = (low + high) >>> 1;
            if (has(middle)) {
                high = middle;
            } else {
                low = middle + 1;
            }
        }
        knownEarliest = high;
        return high;
    }

    long firstVersionAtOrAfter(Instant time) {
        try {
            return calls.firstVersionAtOrAfter(time);
        } catch (DeltafeedException e) {
            throw e.code() != ErrorCode.HISTORY_LOST
                    ? e
                    : e.code().error("The share gives no version for the time " + time + ". " + e.getMessage());
        }
    }

    /** For a snapshot that a commit has replaced before it could be listed. */
    DeltafeedException overtaken(long version) {
        onlyVersion = null;
        latest.refresh();
        return ErrorCode.HISTORY_LOST.error("Version " + version
                + " is no longer the latest, and the table's history is not shared. Start the snapshot again.");
    }

    /** Fails with the reason for the refusal, unless it is that the latest version has no history. */
    private CommitWithoutHistory onlyVersion(long version, DeltafeedException refusal) {
        CommitWithoutHistory known = onlyVersion;
        if (known != null && known.version() == version) {
            return known;
        }
        // This also fails if the refusal was one of the token.
        long newest = latest.refresh();
        if (version > newest) {
            throw notCommitted(version);
        } else if (has(newest)) {
            throw ErrorCode.HISTORY_LOST.error(
                    "The share does not give version " + version + ". " + refusal.getMessage());
        }
        DeltafeedException withoutHistory = ErrorCode.HISTORY_LOST.error(
                "The share gives no history of the table. " + refusal.getMessage() + " " + WITHOUT_HISTORY_REMEDY);
        TableCalls.Latest now = calls.latestState();
        if (now.version() != version) {
            throw ErrorCode.HISTORY_LOST.error("Version " + version + " is not the latest, which is " + now.version()
                    + ". " + withoutHistory.getMessage());
        }
        known = new CommitWithoutHistory(version, now.state(), System.currentTimeMillis(), withoutHistory);
        onlyVersion = known;
        return known;
    }

    private static DeltafeedException notCommitted(long version) {
        return ErrorCode.COMMIT_MISSING.error("The shared table ends before version " + version + ".");
    }
}
