package io.deltafeed.log;

import io.deltafeed.actions.TableState;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Sequence;
import io.deltafeed.log.LogSegment.CommitFile;
import io.deltafeed.storage.TableFiles;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The versions in a {@code _delta_log}. Every answer rests on a fresh listing, so none is stale, even when the table has
 * been replaced.
 */
final class DeltaLog implements VersionSource {
    private final CommitReader reader;
    private final LogFolder folder;
    private final LogHistory history;

    /** @param catalog null unless the table is catalog-managed */
    DeltaLog(CommitReader reader, @Nullable Supplier<RatifiedCommits> catalog) {
        this.reader = reader;
        this.folder = new LogFolder(reader.files(), catalog);
        this.history = new LogHistory(folder, new Checkpoints(reader));
    }

    @Override
    public TableFiles files() {
        return reader.files();
    }

    /** That takes one call to storage, or two the first time. */
    @Override
    public LogHead head() {
        return history.head();
    }

    /** It takes no listing, and says the same of a log that has a gap there, or has been cleaned, replaced or deleted. */
    @Override
    public boolean seemsToEndAt(long version) {
        return folder.seemsToEndAt(version);
    }

    @Override
    public long earliestVersion() {
        return history.firstReadableFrom(0).orElseThrow(() -> history.missing(0, 0));
    }

    @Override
    public OptionalLong feedStart(long floorVersion) {
        return FeedStretch.start(this, floorVersion);
    }

    @Override
    public Optional<TableFiles.Watch> watch(Runnable onChange) {
        // A catalog ratifies a commit without a change to any file.
        return reader.isCatalogManaged() ? Optional.empty() : files().watch(folder.location(), onChange);
    }

    @Override
    public TableState stateAt(long version) {
        return StateReplay.stateAt(version, history, reader);
    }

    @Override
    public Sequence<Commit> commits(long firstVersion, long lastVersion) {
        return read(history.range(firstVersion, lastVersion));
    }

    @Override
    public Snapshot snapshot(long version) {
        return new LogSnapshot(reader, history.segmentForFiles(version));
    }

    @Override
    public Snapshot snapshot(SnapshotPin pin) {
        String gone = "The log files from which the snapshot of version " + pin.version()
                + " was being read have been removed or rewritten. Start the snapshot again.";
        Snapshot snapshot;
        try {
            snapshot = new LogSnapshot(reader, history.segmentFrom(pin.checkpoint(), pin.version()));
        } catch (DeltafeedException e) {
            throw e.code().isVersionGone() ? ErrorCode.HISTORY_LOST.error(gone, e) : e;
        }
        if (!snapshot.pin().equals(pin)) {
            throw ErrorCode.HISTORY_LOST.error(gone);
        }
        return snapshot;
    }

    /** Each look-up holds a listing of the whole log, so they take turns. */
    @Override
    public synchronized OptionalLong firstVersionAtOrAfter(Instant time) {
        return new TimeTravel(this).firstAtOrAfter(time);
    }

    @Override
    public synchronized OptionalLong lastVersionAtOrBefore(Instant time) {
        return new TimeTravel(this).lastAtOrBefore(time);
    }

    String digestOf(CommitFile commit) {
        return reader.summarize(Sequence.of(List.of(commit)), same -> same, (same, summary) -> summary.digest())
                .toList()
                .get(0);
    }

    <T> T atOneMoment(Supplier<T> questions) {
        return Moment.of(folder, questions);
    }

    Runnable atThisMoment(Runnable questions) {
        Moment moment = Moment.continued(folder);
        return () -> moment.during(() -> {
            questions.run();
            return true;
        });
    }

    /** It reads ahead in parallel. */
    Sequence<Commit> read(Sequence<ListedCommit> commits) {
        return reader.summarize(
                commits,
                commit -> new CommitFile(commit.version(), commit.file()),
                (commit, summary) -> new LogCommit(this, commit, summary));
    }

    CommitReader reader() {
        return reader;
    }

    LogHistory history() {
        return history;
    }
}
