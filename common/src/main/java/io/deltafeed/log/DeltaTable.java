package io.deltafeed.log;

import io.deltafeed.actions.TableState;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Sequence;
import io.deltafeed.runtime.Lane;
import io.deltafeed.runtime.MemoryBudget;
import io.deltafeed.storage.DataFiles;
import io.deltafeed.storage.TableFiles;
import java.time.Instant;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * One table's versions, from its log or from a share. Thread-safe; keep it for as long as the table is served, since it
 * remembers where its versions end.
 */
public final class DeltaTable {
    private final VersionSource versions;
    private final Lane lane;
    private final MemoryBudget budget;
    private final ReadAhead readAhead;
    private final LogFollower follower;

    DeltaTable(VersionSource versions, Lane lane, MemoryBudget budget, ReadAhead readAhead, LogFollower follower) {
        this.readAhead = readAhead;
        this.versions = versions;
        this.lane = lane;
        this.budget = budget;
        this.follower = follower;
    }

    /** Reads the files that its commits and snapshots name. */
    public DataFiles dataFiles() {
        return versions.files();
    }

    /** Its place in storage, which a table from a share does not have. */
    public TableFiles files() {
        return log().files();
    }

    /** Whether its log is on a local disk. */
    public boolean isLocal() {
        return versions instanceof DeltaLog log && log.files().root().isLocal();
    }

    /** Where work on this table is scheduled. */
    public Lane lane() {
        return lane;
    }

    /** What work on this table reserves its memory from. */
    public MemoryBudget budget() {
        return budget;
    }

    /** Finds where its versions end. */
    public LogHead head() {
        return versions.head();
    }

    /**
     * Completes once the table has another head than the one seen, or fails as a look at it did. Cancel it to stop
     * waiting.
     *
     * @param seen null for the head as it is now
     */
    public CompletableFuture<LogHead> nextHead(@Nullable LogHead seen, Pace pace) {
        return follower.next(this, seen, pace);
    }

    /** Runs a short piece of work whose questions may share one listing of the log, and so miss commits that come meanwhile. */
    public <T> T atOneMoment(Supplier<T> work) {
        return versions instanceof DeltaLog log ? log.atOneMoment(work) : work.get();
    }

    public void atOneMoment(Runnable work) {
        atOneMoment(() -> {
            work.run();
            return true;
        });
    }

    /** Prepares such work for another thread. If this thread is at one moment, the work goes on with its listing. */
    public Runnable atThisMoment(Runnable work) {
        return versions instanceof DeltaLog log ? log.atThisMoment(work) : work;
    }

    public long latestVersion() {
        return head().version();
    }

    /** See {@link VersionSource#head(long)}. */
    public long latestVersion(long expectedVersion) {
        return versions.head(expectedVersion).version();
    }

    /** Says that the log has probably reached this version, so that the first listing can start there. */
    public void expectVersion(long version) {
        if (versions instanceof DeltaLog log) {
            log.history().expect(version);
        }
    }

    /** Whether the last look for the head found a folder without a log. This makes no call. */
    public boolean wasAbsent() {
        return versions instanceof DeltaLog log && log.history().wasAbsent();
    }

    /** Sets the one action that runs whenever {@link #wasAbsent} becomes true. It must not block. */
    public void whenAbsent(Runnable action) {
        log().history().whenAbsent(action);
    }

    /** The first version that can still be read. */
    public long earliestVersion() {
        return versions.earliestVersion();
    }

    /** See {@link VersionSource#feedStart}. It may read every commit from the floor on. */
    public OptionalLong feedStart(long floorVersion) {
        return versions.feedStart(floorVersion);
    }

    public TableState stateAt(long version) {
        return versions.stateAt(version);
    }

    public TableVersion version(long version) {
        Commit commit = commit(version);
        return new TableVersion(commit, commit.state());
    }

    public Commit commit(long version) {
        return commits(version, version).toList().get(0);
    }

    /** Every commit of an inclusive range. A bad one fails when it is reached, not before. */
    public Sequence<Commit> commits(long firstVersion, long lastVersion) {
        return versions.commits(firstVersion, lastVersion);
    }

    /** Commits that were found in its log before, without listing them again. */
    public Sequence<Commit> read(List<ListedCommit> commits) {
        return log().read(Sequence.of(commits));
    }

    public Snapshot snapshot(long version) {
        return versions.snapshot(version);
    }

    /** The snapshot with exactly the order that it had when it was pinned. */
    public Snapshot snapshot(SnapshotPin pin) {
        return versions.snapshot(pin);
    }

    /** Whether the table had no data files before that version. False if its history no longer tells. */
    public boolean wasEmptyBefore(long version) {
        try {
            return version == 0 || snapshot(version - 1).files().first() == null;
        } catch (DeltafeedException e) {
            e.throwIfTransient();
            return false;
        }
    }

    /** Empty if the time is after the latest commit. Fails if it may belong to a version that is gone. */
    public OptionalLong firstVersionAtOrAfter(Instant time) {
        return versions.firstVersionAtOrAfter(time);
    }

    /** Empty if the time is before version 0. Fails if it may belong to a version that is gone. */
    public OptionalLong lastVersionAtOrBefore(Instant time) {
        return versions.lastVersionAtOrBefore(time);
    }

    /**
     * Maps a sequence on all cores, a little ahead of its consumer and in order.
     *
     * @param bytes what a result will hold in memory
     */
    public <T, R> Sequence<R> computeAhead(Sequence<T> sources, ToIntFunction<T> bytes, Function<T, R> work) {
        return readAhead.compute(lane, sources, bytes, work);
    }

    VersionSource versions() {
        return versions;
    }

    private DeltaLog log() {
        if (versions instanceof DeltaLog log) {
            return log;
        }
        throw ErrorCode.INVALID_REQUEST.error("It comes from a share, so it can be given out only as rows.");
    }
}
