package io.deltafeed.log;

import io.deltafeed.actions.TableState;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Sequence;
import io.deltafeed.log.LogSegment.CommitFile;
import io.deltafeed.runtime.Lane;
import io.deltafeed.runtime.MemoryBudget;
import io.deltafeed.storage.TableFiles;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * One table's log. Every answer rests on a fresh listing, so none is stale, even when the table has been replaced.
 * Thread-safe; keep it for as long as the table is served, since it remembers where its log ends.
 */
public final class DeltaTable {
    private final CommitReader reader;
    private final MemoryBudget budget;
    private final LogFollower follower;
    private final LogFolder folder;
    private final LogHistory history;

    DeltaTable(
            CommitReader reader,
            MemoryBudget budget,
            LogFollower follower,
            @Nullable Supplier<RatifiedCommits> catalog) {
        this.follower = follower;
        this.budget = budget;
        this.reader = reader;
        this.folder = new LogFolder(reader.files(), catalog);
        this.history = new LogHistory(folder, new Checkpoints(reader));
    }

    public TableFiles files() {
        return reader.files();
    }

    /** Where work on this table is scheduled. */
    public Lane lane() {
        return reader.lane();
    }

    /** What work on this table reserves its memory from. */
    public MemoryBudget budget() {
        return budget;
    }

    /** Finds the end of the log. That takes one call to storage, or two the first time. */
    public LogHead head() {
        return history.head();
    }

    /**
     * Completes once the log has another head than the one seen, or fails as a look at the log did. Cancel it to stop
     * waiting.
     *
     * @param seen null for the head as it is now
     */
    public CompletableFuture<LogHead> nextHead(@Nullable LogHead seen, Pace pace) {
        return follower.next(this, seen, pace);
    }

    public long latestVersion() {
        return head().version();
    }

    /**
     * Whether the next version is absent. That takes no listing, so it is cheaper than {@link #head}, but it says the same
     * of a log that has a gap there, or has been cleaned, replaced or deleted.
     */
    boolean seemsToEndAt(long version) {
        return folder.seemsToEndAt(version);
    }

    /** Whether the last look for the head found no log. This makes no call. */
    public boolean wasAbsent() {
        return history.wasAbsent();
    }

    /** Sets the one action that runs whenever {@link #wasAbsent} becomes true. It must not block. */
    public void whenAbsent(Runnable action) {
        history.whenAbsent(action);
    }

    /** The first version that log retention has left readable. */
    public long earliestVersion() {
        return history.firstReadableFrom(0).orElseThrow(() -> history.missing(0, 0));
    }

    /**
     * Where the change feed's last unbroken stretch begins, but not before {@code floorVersion}. Empty if the feed is
     * off. It reads the commits of that stretch.
     */
    public OptionalLong feedStart(long floorVersion) {
        return FeedStretch.start(this, history, floorVersion);
    }

    /** Calls back when a commit may have arrived. Empty where storage cannot tell, so that the log must be polled. */
    Optional<TableFiles.Watch> watch(Runnable onChange) {
        // A catalog ratifies a commit without a change to any file.
        return reader.isCatalogManaged() ? Optional.empty() : files().watch(folder.location(), onChange);
    }

    public TableState stateAt(long version) {
        return StateReplay.stateAt(version, history, reader);
    }

    /** The state at a commit that has been read. It needs no listing if its state is known. */
    TableState stateAt(Commit commit) {
        TableState known = StateReplay.recall(reader, commit.listed().file());
        return known != null ? known : stateAt(commit.version());
    }

    /** Tells the table a state that the caller has worked out, which spares {@link #stateAt} the same reading. */
    public void remember(Commit commit, TableState stateAtCommit) {
        StateReplay.remember(reader, commit.listed().file(), stateAtCommit);
    }

    /** Tells the table that a commit is not likely to be wanted again, which makes room in the cache for others. */
    public void forget(Commit commit) {
        reader.forget(commit.listed().file());
    }

    public TableVersion version(long version) {
        Commit commit = commit(version);
        return new TableVersion(commit, stateAt(commit));
    }

    public Commit commit(long version) {
        return commits(version, version).toList().get(0);
    }

    /** Every commit of an inclusive range, read ahead in parallel. A bad one fails when it is reached, not before. */
    public Sequence<Commit> commits(long firstVersion, long lastVersion) {
        return read(history.range(firstVersion, lastVersion));
    }

    /** Commits that were found before, without listing them again. */
    public Sequence<Commit> read(List<ListedCommit> commits) {
        return read(Sequence.of(commits));
    }

    public Snapshot snapshot(long version) {
        return new Snapshot(this, history.segmentForFiles(version));
    }

    /** Whether the table had no data files before that version. False if its log no longer tells. */
    public boolean wasEmptyBefore(long version) {
        try {
            return version == 0 || snapshot(version - 1).files().first() == null;
        } catch (DeltafeedException e) {
            e.throwIfTransient();
            return false;
        }
    }

    /** The snapshot with exactly the order that it had when it was pinned. */
    public Snapshot snapshot(SnapshotPin pin) {
        String gone = "The log files from which the snapshot of version " + pin.version()
                + " was being read have been removed or rewritten. Start the snapshot again.";
        Snapshot snapshot;
        try {
            snapshot = new Snapshot(this, history.segmentFrom(pin.checkpoint(), pin.version()));
        } catch (DeltafeedException e) {
            boolean absent = e.code().isVersionGone();
            throw absent ? ErrorCode.HISTORY_LOST.error(gone, e) : e;
        }
        if (!snapshot.pin().equals(pin)) {
            throw ErrorCode.HISTORY_LOST.error(gone);
        }
        return snapshot;
    }

    /** Empty if the time is after the latest commit. Fails if it may belong to a version that is gone. */
    public OptionalLong firstVersionAtOrAfter(Instant time) {
        return lookUp(times -> times.firstAtOrAfter(time));
    }

    /** Empty if the time is before version 0. Fails if it may belong to a version that is gone. */
    public OptionalLong lastVersionAtOrBefore(Instant time) {
        return lookUp(times -> times.lastAtOrBefore(time));
    }

    /**
     * Maps a sequence on all cores, a little ahead of its consumer and in order.
     *
     * @param bytes what a result will hold in memory
     */
    public <T, R> Sequence<R> computeAhead(Sequence<T> sources, ToIntFunction<T> bytes, Function<T, R> work) {
        return reader.readAhead().compute(lane(), sources, bytes, work);
    }

    /** Each look-up holds a listing of the whole log, so they take turns. */
    private synchronized OptionalLong lookUp(Function<TimeTravel, OptionalLong> search) {
        return search.apply(new TimeTravel(this, history));
    }

    CommitReader reader() {
        return reader;
    }

    private Sequence<Commit> read(Sequence<ListedCommit> commits) {
        return reader.summarize(
                commits,
                commit -> new CommitFile(commit.version(), commit.file()),
                (commit, summary) -> new Commit(this, commit, summary));
    }
}
