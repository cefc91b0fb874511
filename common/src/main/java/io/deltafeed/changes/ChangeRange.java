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
import io.deltafeed.log.LogCommit;
import io.deltafeed.log.TableVersion;
import io.deltafeed.log.VersionCheck;
import io.deltafeed.log.VersionWalk;
import io.deltafeed.policy.FileFilter;
import java.util.ArrayList;
import java.util.List;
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
    private final long linesSent;

    /** The commits to be written, and the state at the first of them. */
    private static final class Stretch {
        final List<ListedCommit> commits = new ArrayList<>();

        @Nullable
        TableState first;

        long longestLineChars;

        void add(TableVersion version, Feed feed) {
            LogCommit commit = LogCommit.of(version.commit());
            commit.verify(feed);
            first = first == null ? version.state() : first;
            commits.add(commit.listed());
            longestLineChars = Math.max(longestLineChars, commit.longestLineChars());
        }
    }

    private ChangeRange(
            DeltaTable table,
            FileFilter allowed,
            ChangePlan plan,
            TableState headState,
            Stretch stretch,
            long linesSent) {
        this.table = table;
        this.allowed = allowed;
        this.plan = plan;
        this.headState = headState;
        this.stretch = stretch;
        this.linesSent = linesSent;
    }

    /** @param wanted in delta format; the plan of the result has the format that suits the client */
    static ChangeRange check(DeltaTable table, FileFilter allowed, ChangePlan wanted, Capabilities client) {
        long start = wanted.startVersion();
        long head = wanted.headVersion();
        Stretch stretch = new Stretch();
        TableState headState = null;
        boolean needsDelta = false;
        try (VersionWalk walk = walk(table, wanted, table.commits(start, wanted.endVersion()), null)) {
            for (TableVersion version = walk.next(); version != null; version = walk.next()) {
                Commit commit = version.commit();
                if (version.number() == start || commit.protocol() != null || commit.metadata() != null) {
                    needsDelta |= client.formatFor(version.number(), version.state()) == LineFormat.DELTA;
                    allowed.verify(commit, version.state().metadata());
                }
                stretch.add(version, wanted.selection().feed());
                headState = version.number() == head ? version.state() : headState;
                if (version.number() == wanted.endVersion()) {
                    LogCommit.of(commit).remember(version.state());
                }
            }
        }
        headState = headState != null ? headState : table.stateAt(head);
        needsDelta |= client.formatFor(head, headState) == LineFormat.DELTA;
        LineSelection chosen = wanted.selection().in(needsDelta ? LineFormat.DELTA : LineFormat.PARQUET);
        return new ChangeRange(
                table, allowed, new ChangePlan(start, wanted.endVersion(), head, chosen), headState, stretch, 0);
    }

    /** Reads only the commits that hold the next {@code maxFiles} files and one more. */
    static ChangeRange resume(
            DeltaTable table, FileFilter allowed, ChangePlan plan, LinePosition position, long maxFiles) {
        Feed feed = plan.selection().feed();
        Stretch stretch = new Stretch();
        // The index may count two lines that are no files, which errs towards reading a commit more.
        long files = -position.index();
        try (VersionWalk walk = walk(table, plan, table.commits(position.version(), plan.endVersion()), null)) {
            if (!requireNonNull(walk.upcoming()).digest().equals(position.commitDigest())) {
                throw ErrorCode.TABLE_REPLACED.error("The table has been replaced since the page before: version "
                        + position.version() + " is another commit now. Start the query again.");
            }
            for (TableVersion version; files <= maxFiles && (version = walk.next()) != null; ) {
                stretch.add(version, feed);
                files += allowed.count(version.commit(), feed, version.state().metadata());
            }
        }
        return new ChangeRange(table, allowed, plan, table.stateAt(plan.headVersion()), stretch, position.index());
    }

    public ChangePlan plan() {
        return plan;
    }

    /** About how long the longest line after the head is. */
    public long longestLineChars() {
        return stretch.longestLineChars;
    }

    /** The protocol and metadata lines that open every page. */
    public List<Line> head() {
        return plan.selection().head(plan.headVersion(), headState);
    }

    /** The lines after the head: by version, and in each its protocol, its metadata, then its files in log order. */
    public Sequence<PlacedLine> lines() {
        return walk(table, plan, table.read(stretch.commits), stretch.first)
                .flatMap(this::linesOf)
                .skip(linesSent);
    }

    private Sequence<PlacedLine> linesOf(TableVersion version) {
        Commit commit = version.commit();
        LineSelection selection = plan.selection();
        List<Line> stateChanges = commit.version() == plan.startVersion() ? List.of() : selection.stateChanges(commit);
        long[] index = {0};
        return Sequence.<Line>of(stateChanges)
                .then(() -> selection.files(commit, version.state().metadata(), allowed))
                .map(line -> new PlacedLine(line, new LinePosition(commit.version(), index[0]++, commit.digest())));
    }

    private static VersionWalk walk(
            DeltaTable table, ChangePlan plan, Sequence<Commit> commits, @Nullable TableState known) {
        VersionCheck.FeedRemedy remedy = (version, onFrom) -> version == plan.startVersion()
                ? (onFrom.isPresent() ? "Start there or later" : "Start at a version that has it on")
                        + ", or ask for data changes with a startingVersion query."
                : "End at version " + (version - 1) + ".";
        return new VersionWalk(new VersionCheck(table, plan.selection().feed(), remedy), commits, known);
    }
}
