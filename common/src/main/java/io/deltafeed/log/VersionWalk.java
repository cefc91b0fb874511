package io.deltafeed.log;

import io.deltafeed.actions.TableState;
import io.deltafeed.core.Sequence;
import org.jspecify.annotations.Nullable;

/** A table's versions in order. Lines and rows get theirs from here, so none escapes its check. One thread at a time. */
public final class VersionWalk implements Sequence<TableVersion> {
    private final VersionCheck check;
    private final Sequence<Commit> commits;
    private @Nullable TableState state;
    private @Nullable Commit upcoming;

    /** @param known the state at the first commit or at the one before it, if the caller has that at hand */
    public VersionWalk(VersionCheck check, Sequence<Commit> commits, @Nullable TableState known) {
        this.check = check;
        this.commits = commits;
        this.state = known;
    }

    /** The inclusive range that goes on from an anchor. It fails with {@code TABLE_REPLACED} if the anchor is of another table. */
    public static VersionWalk from(
            Anchor anchor, long firstVersion, long lastVersion, VersionCheck check, @Nullable TableState known) {
        return new VersionWalk(check, anchor.commitsFrom(check.table(), firstVersion, lastVersion), known);
    }

    /** The next version's commit, before any check. */
    public @Nullable Commit upcoming() {
        upcoming = upcoming != null ? upcoming : commits.next();
        return upcoming;
    }

    /** The next version, which stays the next. */
    public @Nullable TableVersion peek() {
        Commit commit = upcoming();
        if (commit == null) {
            return null;
        }
        state = state == null ? commit.state() : commit.applyTo(state);
        check.require(commit.version(), state);
        return new TableVersion(commit, state);
    }

    @Override
    public @Nullable TableVersion next() {
        TableVersion version = peek();
        upcoming = null;
        return version;
    }

    @Override
    public void close() {
        commits.close();
    }
}
