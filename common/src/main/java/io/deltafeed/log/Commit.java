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

/** One version of a table, and the one place that decides what it means, for HTTP and Kafka alike. */
public final class Commit {
    private final DeltaTable table;
    private final ListedCommit listed;
    private final CommitSummary summary;

    Commit(DeltaTable table, ListedCommit listed, CommitSummary summary) {
        this.table = table;
        this.listed = listed;
        this.summary = summary;
    }

    public long version() {
        return listed.version();
    }

    public long timestampMillis() {
        return Objects.requireNonNullElse(summary.inCommitTimestamp(), listed.fileTimeMillis());
    }

    /** The hex SHA-256 of the commit file: it tells this commit from another of the same version. */
    public String digest() {
        return summary.digest();
    }

    /** Enough to read this very file again, without holding what is in it. */
    public ListedCommit listed() {
        return listed;
    }

    /** The protocol that this commit sets, if it sets one. */
    public @Nullable Protocol protocol() {
        Protocol logged = summary.protocol();
        return logged == null ? null : table.reader().shown(logged);
    }

    /** The metadata that this commit sets, if it sets any. */
    public @Nullable Metadata metadata() {
        return summary.metadata();
    }

    /** The state at this version, given the state at the one before or at this one. */
    public TableState applyTo(TableState before) {
        Protocol protocol = protocol();
        Metadata metadata = metadata();
        return protocol == null && metadata == null
                ? before
                : new TableState(
                        Objects.requireNonNullElse(protocol, before.protocol()),
                        Objects.requireNonNullElse(metadata, before.metadata()));
    }

    /** About how long the longest of its lines is. */
    public long longestLineChars() {
        return summary.longestLineChars();
    }

    public long fileCount(Feed feed) {
        return tally(resolved(feed)).count();
    }

    /**
     * The files that are this commit's changes, in log order. Its data changes are its adds and removes with
     * {@code dataChange}, so compaction has none. Its change feed is its {@code cdc} files if it has any, else its data
     * changes, unless it is a MERGE that changed no row.
     */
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

    boolean hasInCommitTimestamp() {
        return summary.inCommitTimestamp() != null;
    }

    Sequence<Action> actions() {
        return table.reader().actions(new CommitFile(version(), listed.file()), summary);
    }

    /** This may wait for storage, so a caller that has the version's metadata uses {@link Feed#at} itself. */
    private Feed resolved(Feed feed) {
        return feed == Feed.AUTO ? feed.at(table.stateAt(this).metadata().recordsChanges()) : feed;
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
        return tally.bareRemoves() == 0 ? RemovedFiles.NONE : RemovedFiles.of(table, this);
    }

    private static @Nullable FileAction dataChange(Action action, RemovedFiles removed) {
        if (action instanceof BareRemove bare) {
            return bare.known().dataChange() ? removed.complete(bare) : null;
        }
        return action instanceof FileAction file && !(file instanceof CdcFile) && file.dataChange() ? file : null;
    }
}
