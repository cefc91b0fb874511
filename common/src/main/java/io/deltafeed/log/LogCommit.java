package io.deltafeed.log;

import io.deltafeed.actions.Action;
import io.deltafeed.actions.BareRemove;
import io.deltafeed.actions.CdcFile;
import io.deltafeed.actions.FileAction;
import io.deltafeed.actions.Metadata;
import io.deltafeed.actions.Protocol;
import io.deltafeed.actions.TableState;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.Feed;
import io.deltafeed.core.Sequence;
import io.deltafeed.log.CommitSummary.Tally;
import io.deltafeed.log.LogSegment.CommitFile;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A commit file of a {@code _delta_log}, and the one place that decides what it means. */
public final class LogCommit implements Commit {
    private final DeltaLog log;
    private final ListedCommit listed;
    private final CommitSummary summary;

    LogCommit(DeltaLog log, ListedCommit listed, CommitSummary summary) {
        this.log = log;
        this.listed = listed;
        this.summary = summary;
    }

    /** Lines are made of a log's commits alone, since the configuration gives none to a table from a share. */
    public static LogCommit of(Commit commit) {
        return (LogCommit) commit;
    }

    @Override
    public long version() {
        return listed.version();
    }

    @Override
    public long timestampMillis() {
        return Objects.requireNonNullElse(summary.inCommitTimestamp(), listed.fileTimeMillis());
    }

    /** The SHA-256 of the commit file. */
    @Override
    public String digest() {
        return summary.digest();
    }

    /** Enough to read this very file again, without holding what is in it. */
    public ListedCommit listed() {
        return listed;
    }

    @Override
    public @Nullable Protocol protocol() {
        Protocol logged = summary.protocol();
        return logged == null ? null : log.reader().shown(logged);
    }

    @Override
    public @Nullable Metadata metadata() {
        return summary.metadata();
    }

    @Override
    public TableState state() {
        TableState known = StateReplay.recall(log.reader(), listed.file());
        return known != null ? known : log.stateAt(version());
    }

    @Override
    public long listBytes() {
        return listed.file().size();
    }

    /** About how long the longest of its lines is. */
    public long longestLineChars() {
        return summary.longestLineChars();
    }

    @Override
    public long fileCount(Feed feed) {
        return tally(resolved(feed)).count();
    }

    /**
     * They come in log order. Its data changes are its adds and removes with
     * {@code dataChange}, so compaction has none. Its change feed is its {@code cdc} files if it has any, else its data
     * changes, unless it is a MERGE that changed no row.
     */
    @Override
    public Sequence<FileAction> files(Feed asked) {
        Feed feed = resolved(asked);
        Tally tally = tally(feed);
        if (tally.count() == 0) {
            return Sequence.empty();
        }
        RemovedFiles removed = prepare(tally);
        return usesCdcFiles(feed)
                ? actions().map(action -> action instanceof CdcFile cdc ? cdc : null)
                : actions().map(action -> dataChange(action, removed));
    }

    /** Fails now for whatever {@link #files} would fail for later, short of a fault of storage. */
    public void verify(Feed feed) {
        prepare(tally(resolved(feed)));
    }

    /** Notes a state that the caller has worked out, which spares the log the same reading. */
    public void remember(TableState stateAtCommit) {
        StateReplay.remember(log.reader(), listed.file(), stateAtCommit);
    }

    /** Says that this commit is not likely to be wanted again, which makes room in the cache for others. */
    public void forget() {
        log.reader().forget(listed.file());
    }

    boolean hasInCommitTimestamp() {
        return summary.inCommitTimestamp() != null;
    }

    Sequence<Action> actions() {
        return log.reader().actions(new CommitFile(version(), listed.file()), summary);
    }

    /** This may wait for storage, so a caller that has the version's metadata uses {@link Feed#at} itself. */
    private Feed resolved(Feed feed) {
        return feed == Feed.AUTO ? feed.at(state().metadata().recordsChanges()) : feed;
    }

    private boolean usesCdcFiles(Feed feed) {
        return feed == Feed.CHANGES && summary.cdcFiles().count() > 0;
    }

    private Tally tally(Feed feed) {
        if (usesCdcFiles(feed)) {
            return summary.cdcFiles();
        }
        return feed == Feed.CHANGES && summary.isMergeThatChangedNoRow() ? Tally.NONE : summary.dataChanges();
    }

    private RemovedFiles prepare(Tally tally) {
        DeltafeedException refusal = tally.refusal();
        if (refusal != null) {
            throw refusal.code().error("Version " + version() + " cannot be shared. " + refusal.getMessage(), refusal);
        }
        return tally.bareRemoves() == 0 ? RemovedFiles.NONE : RemovedFiles.of(log, this);
    }

    private static @Nullable FileAction dataChange(Action action, RemovedFiles removed) {
        if (action instanceof BareRemove bare) {
            return bare.known().dataChange() ? removed.complete(bare) : null;
        }
        return action instanceof FileAction file && !(file instanceof CdcFile) && file.dataChange() ? file : null;
    }
}
