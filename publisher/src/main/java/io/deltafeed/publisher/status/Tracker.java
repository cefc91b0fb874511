package io.deltafeed.publisher.status;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.log.DeltaTable;
import io.deltafeed.rows.VersionProgress;
import io.deltafeed.runtime.Machine;
import io.deltafeed.runtime.Workload;
import java.time.Duration;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Follows the lines or the rows of one table for as long as this process owns them. It logs each change once. */
public final class Tracker {
    private static final Logger LOG = LoggerFactory.getLogger(Tracker.class);

    private static final Duration MEASURE_AGAIN_AFTER = Duration.ofSeconds(10);

    private final StatusBoard board;
    private final FeedStatus.Id id;
    private final DeltaTable deltaLog;
    private boolean owned;
    private @Nullable Long version;
    private long epoch;
    private @Nullable Long latestVersion;
    private @Nullable Long behindSinceMillis;
    private long records;
    private @Nullable Problem problem;
    private @Nullable Gap gap;
    private @Nullable VersionProgress within;
    private ProgressMeter meter = new ProgressMeter();
    private @Nullable Pause pause;
    private boolean hasWarnedOfHistory;
    private boolean isMeasuringLag;
    private Machine.Alarm nextLook = () -> {};

    /** Whether the log may have changed since the measurement under way began. */
    private boolean isMeasurementStale;

    /** False until a step has succeeded. A position at the latest version may belong to a table that has been replaced. */
    private boolean checked;

    Tracker(StatusBoard board, FeedStatus.Id id, DeltaTable deltaLog) {
        this.board = board;
        this.id = id;
        this.deltaLog = deltaLog;
    }

    /** Notes the last version that is published whole. */
    public synchronized void at(long completeVersion, long epoch) {
        if (epoch != this.epoch || (version != null && completeVersion < version)) {
            meter = new ProgressMeter();
        }
        if (epoch != this.epoch || !Objects.equals(version, completeVersion)) {
            // A move, or a commit whose answer was lost, ends a snapshot without a word of its progress.
            within = null;
        }
        this.owned = true;
        this.version = completeVersion;
        this.epoch = epoch;
        noteProgress();
    }

    /** Notes the table's latest version. A lag counts from now, until {@link #oldestUnpublished} gives its real start. */
    public synchronized void latest(long latest) {
        if (isBelow(latest) && (behindSinceMillis == null || (latestVersion != null && !isBelow(latestVersion)))) {
            behindSinceMillis = board.nowMillis();
        }
        owned = true;
        latestVersion = latest;
        noteProgress();
    }

    /** Notes why the rows are not whole, or with null that they are. */
    public synchronized void gap(@Nullable Gap found) {
        if (found != null && !found.equals(gap)) {
            LOG.warn("{} is not whole ({}): {}", id, found.code(), found.message());
        }
        gap = found;
    }

    public synchronized void oldestUnpublished(long commitMillis) {
        behindSinceMillis = commitMillis;
    }

    /** Notes how far a version or a snapshot has got, or with null that none is under way. */
    public synchronized void within(@Nullable VersionProgress progress) {
        within = progress;
        noteProgress();
    }

    /** Notes that the configuration holds the table where it is, and looks in the background at what is unpublished. */
    public synchronized void paused() {
        if (pause == null) {
            LOG.info("{} is paused", id);
            pause = Pause.NO_HISTORY;
        }
        owned = true;
        checked = true;
        problem = null;
        isMeasurementStale = true;
        measureLagSoon();
    }

    /** Counts one transaction. */
    public synchronized void committed(long recordCount) {
        records += recordCount;
        meter.committed(recordCount, board.nowMillis());
        board.committed(id, recordCount);
    }

    public synchronized void healthy() {
        if (problem != null && !problem.passing()) {
            LOG.info("{} goes on", id);
        }
        problem = null;
        checked = true;
    }

    public synchronized void failed(DeltafeedException failure) {
        Problem found = Problem.of(failure, id, deltaLog, version);
        owned = true;
        if (found.passing()) {
            board.retrying(id, found);
            // A transient fault does not show that a stop is over.
            problem = problem == null || problem.passing() ? found : problem;
        } else if (!found.equals(problem)) {
            problem = found;
            LOG.error(
                    "{} stopped {} ({}): {}",
                    id,
                    version == null || version < 0 ? "before its first version" : "after version " + version,
                    found.code(),
                    found.message());
            board.metrics().tables().stopped(id, found);
        }
        measureLagAfter(failure);
    }

    /** The table has gone to a snapshot of that version by itself, in place of stopping. */
    public synchronized void recovered(DeltafeedException cause, long snapshotVersion) {
        LOG.warn(
                "{} recovers with a snapshot of version {}, as 'recover: snapshot' asks. The changes since version {} are not sent one by one. The cause ({}): {}",
                id,
                snapshotVersion,
                version,
                cause.code(),
                cause.getMessage());
        board.metrics().tables().recovered(id);
    }

    /** Another process owns it now, or none does. */
    public synchronized void released() {
        Report last = report();
        if (last != null && last.saysAnything()) {
            board.leave(id, last.withoutOwner());
        }
        owned = false;
        checked = false;
        version = null;
        latestVersion = null;
        behindSinceMillis = null;
        problem = null;
        gap = null;
        within = null;
        meter = new ProgressMeter();
        pause = null;
    }

    /** Null unless this process owns it. */
    synchronized @Nullable Report report() {
        if (!owned) {
            return null;
        }
        warnOfHistory();
        return new Report(
                version,
                epoch,
                problem,
                checked || problem != null ? latestVersion : null,
                behindSinceMillis,
                records,
                board.processId(),
                gap,
                problem == null && pause == null ? meter.read(board.nowMillis()) : null,
                pause,
                null);
    }

    DeltaTable deltaLog() {
        return deltaLog;
    }

    FeedStatus.Id id() {
        return id;
    }

    private boolean isBelow(long other) {
        return version == null || version < other;
    }

    private void noteProgress() {
        if (version != null && latestVersion != null) {
            meter.note(version, latestVersion, within, board.nowMillis());
        }
    }

    /** The warning comes due with time alone, so it is looked for whenever a report is made. */
    private void warnOfHistory() {
        if (pause != null) {
            Pause.Outlook outlook = pause.at(board.nowMillis());
            if (outlook.historyAtRisk() && !hasWarnedOfHistory) {
                LOG.warn("{} is paused, and its history is at risk: {}", id, outlook.message());
            }
            hasWarnedOfHistory = outlook.historyAtRisk();
        }
    }

    /** A step may fail before it has read the log, while the table goes on growing. */
    private void measureLagAfter(DeltafeedException failure) {
        if (Set.of(
                        ErrorCode.STORAGE_UNAVAILABLE,
                        ErrorCode.CATALOG_UNAVAILABLE,
                        ErrorCode.SHARE_UNAVAILABLE,
                        ErrorCode.SHARE_DENIED)
                .contains(failure.code())) {
            latestVersion = null;
        } else {
            measureLagSoon();
        }
    }

    private synchronized void measureLagSoon() {
        if (!isMeasuringLag && (problem != null || pause != null)) {
            isMeasuringLag = true;
            isMeasurementStale = false;
            Long from = version;
            boolean isPaused = pause != null;
            deltaLog.lane().blocking(Workload.SMALL).execute(() -> measureLag(from, isPaused));
        }
    }

    private void measureLag(@Nullable Long from, boolean isPaused) {
        Lag lag = null;
        Pause history = null;
        try {
            lag = Lag.measure(deltaLog, from);
            history = isPaused ? Pause.measure(deltaLog, from, lag.latestVersion()) : null;
        } catch (RuntimeException e) {
            LOG.debug("The lag of {} is not known", id, e);
        } finally {
            measured(from, lag, history);
        }
    }

    private synchronized void measured(@Nullable Long from, @Nullable Lag lag, @Nullable Pause history) {
        isMeasuringLag = false;
        if ((problem != null || pause != null) && Objects.equals(version, from)) {
            if (lag == null) {
                latestVersion = null;
            } else {
                latest(lag.latestVersion());
                behindSinceMillis = lag.sinceMillis() == null ? behindSinceMillis : lag.sinceMillis();
            }
            pause = pause == null || history == null ? pause : history;
        }
        if (isMeasurementStale) {
            measureLagSoon();
        } else if (pause != null && history == null) {
            // No further commit may come to prompt another look, and the warning must not depend on one.
            nextLook.cancel();
            nextLook = deltaLog.lane().after(MEASURE_AGAIN_AFTER, this::measureLagSoon);
        }
    }
}
