package io.deltafeed.changes;

import static java.util.Objects.requireNonNull;

import io.deltafeed.actions.TableState;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Feed;
import io.deltafeed.core.LineFormat;
import io.deltafeed.core.Sequence;
import io.deltafeed.lines.Line;
import io.deltafeed.log.Commit;
import io.deltafeed.log.DeltaTable;
import io.deltafeed.log.ListedCommit;
import io.deltafeed.policy.FileFilter;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * The answer to a change query, ready to be written. Making one is the first pass over its commits, which finds every
 * reason to refuse and keeps only their names. {@link #lines} is the second, from the cache where they fit.
 */
public final class ChangeRange {
    private final DeltaTable table;
    private final FileFilter allowed;
    private final ChangePlan plan;
    private final TableState headState;
    private final Stretch stretch;
    private final @Nullable LinePosition resumeAt;

    /** The commits to be written, and the state at the first of them. */
    private record Stretch(TableState first, List<ListedCommit> commits, long longestLineChars) {}

    private ChangeRange(
            DeltaTable table,
            FileFilter allowed,
            ChangePlan plan,
            TableState headState,
            Stretch stretch,
            @Nullable LinePosition resumeAt) {
        this.table = table;
        this.allowed = allowed;
        this.plan = plan;
        this.headState = headState;
        this.stretch = stretch;
        this.resumeAt = resumeAt;
    }

    /** @param wanted in delta format; the plan of the result has the format that suits the client */
    static ChangeRange check(DeltaTable table, FileFilter allowed, ChangePlan wanted, Capabilities client) {
        LineSelection selection = wanted.selection();
        long start = wanted.startVersion();
        List<ListedCommit> commits = new ArrayList<>();
        TableState first;
        TableState state;
        boolean needsDelta = false;
        long longestLineChars = 0;
        try (Sequence<Commit> range = table.commits(start, wanted.endVersion())) {
            Commit firstCommit = requireNonNull(range.next());
            first = table.stateAt(firstCommit);
            state = first;
            for (Commit commit = firstCommit; commit != null; commit = range.next()) {
                long version = commit.version();
                state = commit.applyTo(state);
                if (version == start || commit.protocol() != null || commit.metadata() != null) {
                    LateFeed.requireOn(
                            table, selection, version, state, onFrom -> wayAroundFeedOff(version, start, onFrom));
                    needsDelta |= needsDelta(client, version, state);
                    allowed.verify(commit, state.metadata());
                }
                commit.verify(selection.feed());
                commits.add(commit.listed());
                longestLineChars = Math.max(longestLineChars, commit.longestLineChars());
                if (version == wanted.endVersion()) {
                    table.remember(commit, state);
                }
            }
        }
        long head = wanted.headVersion();
        TableState headState = head == start ? first : head == wanted.endVersion() ? state : table.stateAt(head);
        needsDelta |= needsDelta(client, head, headState);
        LineSelection chosen = selection.in(needsDelta ? LineFormat.DELTA : LineFormat.PARQUET);
        return new ChangeRange(
                table,
                allowed,
                new ChangePlan(start, wanted.endVersion(), head, chosen),
                headState,
                new Stretch(first, commits, longestLineChars),
                null);
    }

    /** Reads only the commits that hold the next {@code maxFiles} files and one more. */
    static ChangeRange resume(
            DeltaTable table, FileFilter allowed, ChangePlan plan, LinePosition position, long maxFiles) {
        Feed feed = plan.selection().feed();
        List<ListedCommit> commits = new ArrayList<>();
        // The index may count two lines that are no files, which errs towards reading a commit more.
        long files = -position.index();
        TableState first = table.stateAt(position.version());
        TableState state = first;
        long longestLineChars = 0;
        try (Sequence<Commit> range = table.commits(position.version(), plan.endVersion())) {
            Commit commit;
            while (files <= maxFiles && (commit = range.next()) != null) {
                if (commits.isEmpty() && !commit.digest().equals(position.commitDigest())) {
                    throw ErrorCode.TABLE_REPLACED.error("The table has been replaced since the page before: version "
                            + position.version() + " is another commit now. Start the query again.");
                }
                commit.verify(feed);
                commits.add(commit.listed());
                longestLineChars = Math.max(longestLineChars, commit.longestLineChars());
                state = commit.applyTo(state);
                files += allowed.count(commit, feed, state.metadata());
            }
        }
        Stretch stretch = new Stretch(first, commits, longestLineChars);
        return new ChangeRange(table, allowed, plan, table.stateAt(plan.headVersion()), stretch, position);
    }

    public ChangePlan plan() {
        return plan;
    }

    /** About how long the longest line after the head is. */
    public long longestLineChars() {
        return stretch.longestLineChars();
    }

    /** The protocol and metadata lines that open every page. */
    public List<Line> head() {
        return plan.selection().head(plan.headVersion(), headState);
    }

    /** The lines after the head: by version, and in each its protocol, its metadata, then its files in log order. */
    public Sequence<PlacedLine> lines() {
        TableState[] state = {stretch.first()};
        return table.read(stretch.commits())
                .flatMap(commit -> {
                    state[0] = commit.applyTo(state[0]);
                    return linesOf(commit, state[0]);
                })
                .skip(resumeAt == null ? 0 : resumeAt.index());
    }

    private Sequence<PlacedLine> linesOf(Commit commit, TableState state) {
        LineSelection selection = plan.selection();
        List<Line> stateChanges = commit.version() == plan.startVersion() ? List.of() : selection.stateChanges(commit);
        long[] index = {0};
        return Sequence.<Line>of(stateChanges)
                .then(() -> selection.files(commit, state.metadata(), allowed))
                .map(line -> new PlacedLine(line, new LinePosition(commit.version(), index[0]++, commit.digest())));
    }

    private static boolean needsDelta(Capabilities client, long version, TableState state) {
        return client.formatFor(version, state) == LineFormat.DELTA;
    }

    private static String wayAroundFeedOff(long version, long start, OptionalLong onFrom) {
        return version == start
                ? (onFrom.isPresent() ? "Start there or later" : "Start at a version that has it on")
                        + ", or ask for data changes with a startingVersion query."
                : "End at version " + (version - 1) + ".";
    }
}
