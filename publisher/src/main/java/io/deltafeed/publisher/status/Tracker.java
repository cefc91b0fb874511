package io.deltafeed.publisher.status;

import io.deltafeed.core.DeltafeedException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Follows the lines or the rows of one table for as long as this process owns them. It logs each change once. */
public final class Tracker {
    private static final Logger LOG = LoggerFactory.getLogger(Tracker.class);

    private final StatusBoard board;
    private final FeedStatus.Id id;
    private final String topic;
    private final RecentRate rate = new RecentRate();
    private boolean owned;
    private @Nullable Long version;
    private long epoch;
    private @Nullable Long latestVersion;
    private long behindSinceMillis;
    private long records;
    private @Nullable Problem problem;
    /** An earlier owner may have left a stop. */
    private boolean stopMayBeStored = true;
    /** Until a step has passed, a position at the latest version may be that of a table that has been replaced. */
    private boolean checked;

    Tracker(StatusBoard board, FeedStatus.Id id, String topic) {
        this.board = board;
        this.id = id;
        this.topic = topic;
    }

    /** Notes the last version that is published whole. */
    public synchronized void at(long completeVersion, long epoch) {
        this.owned = true;
        this.version = completeVersion;
        this.epoch = epoch;
    }

    public synchronized void latest(long latest) {
        if (latestVersion == null || (version != null && latestVersion <= version)) {
            behindSinceMillis = board.nowMillis();
        }
        owned = true;
        latestVersion = latest;
    }

    /** Until told this, the lag counts from when the table was first seen to be behind. */
    public synchronized void oldestUnpublished(long commitMillis) {
        behindSinceMillis = commitMillis;
    }

    /** One transaction. */
    public synchronized void committed(long recordCount) {
        records += recordCount;
        rate.add(recordCount, board.nowMillis());
        board.metrics().committed(id, recordCount);
    }

    public synchronized void healthy() {
        if (problem != null && !problem.passing()) {
            LOG.info("{} goes on", id);
        }
        if (stopMayBeStored) {
            board.stops().put(id, null);
        }
        problem = null;
        checked = true;
        stopMayBeStored = false;
    }

    public synchronized void failed(DeltafeedException failure) {
        Problem found = Problem.of(failure, id.table(), id.part(), version);
        owned = true;
        if (found.passing()) {
            board.retrying(id, found);
            // A passing fault says nothing of whether a stop is over.
            problem = problem == null || problem.passing() ? found : problem;
        } else if (!Objects.equals(found, problem)) {
            problem = found;
            LOG.error(
                    "{} stopped {}: {}",
                    id,
                    version == null || version < 0 ? "before its first version" : "after version " + version,
                    found.message());
            board.metrics().stopped(id, found);
            board.stops().put(id, new Stop(version, epoch, found));
            stopMayBeStored = true;
        }
    }

    /** The table has gone to a snapshot of that version by itself, in place of stopping. */
    public synchronized void recovered(DeltafeedException cause, long snapshotVersion) {
        LOG.warn(
                "{} recovers with a snapshot of version {}, as 'recover: snapshot' asks. The changes since version {} are not sent one by one. The cause: {}",
                id,
                snapshotVersion,
                version,
                cause.getMessage());
        board.metrics().recovered(id);
    }

    /** Another process owns it now, or none. */
    public synchronized void released() {
        owned = false;
        checked = false;
        version = null;
        latestVersion = null;
        problem = null;
        stopMayBeStored = true;
    }

    /** Null unless this process owns it. */
    synchronized @Nullable FeedStatus status() {
        if (!owned) {
            return null;
        }
        Long latest = checked || problem != null ? latestVersion : null;
        return FeedStatus.of(id, topic, version, latest, board.nowMillis() - behindSinceMillis, records, problem);
    }

    /** Null unless this process owns it. */
    synchronized StatusPage.@Nullable Feed forPage() {
        FeedStatus status = status();
        return status == null ? null : new StatusPage.Feed(status, rate.perSecond(board.nowMillis()));
    }

    FeedStatus.Id id() {
        return id;
    }
}
