package io.deltafeed.publisher.status;

import io.deltafeed.rows.VersionProgress;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Works out the progress of one table's lines or rows, from one position on. Not thread-safe.
 *
 * <p>A busy table is nearly always a version or two behind. So it has a backlog only once it has failed for three seconds
 * to reach a version that it knew of, and until it next reaches the latest in less time.
 */
final class ProgressMeter {
    private static final long KEEPS_UP_MILLIS = 3000;

    /** Shorter sorts are part of a backlog's ordinary pace. */
    private static final long LONG_SORT_MILLIS = 1000;

    private final Speed recordSpeed = new Speed();
    private long records;
    private @Nullable Work work;
    private @Nullable Double sorted;

    /** One snapshot, which goes from 0 to 1, or one backlog, which goes from version to version. */
    private static final class Work {
        final @Nullable Long snapshotVersion;
        final double start;

        /** Of the distance to the end, so that new commits count against it. */
        final Speed gain = new Speed();

        double position;
        double end;
        long movedMillis;

        /** The latest version at {@link #goalMillis}. */
        long goal;

        long goalMillis;
        boolean hasMissedAGoal;

        Work(@Nullable Long snapshotVersion, double start, long goal, long nowMillis) {
            this.snapshotVersion = snapshotVersion;
            this.start = start;
            this.position = start;
            this.movedMillis = nowMillis;
            this.goal = goal;
            this.goalMillis = nowMillis;
        }

        void advance(double reached, double newEnd, long nowMillis) {
            end = newEnd;
            if (reached > position) {
                position = reached;
                movedMillis = nowMillis;
                gain.stepTo(position - end, nowMillis);
            }
        }

        boolean isLate(long nowMillis) {
            return nowMillis - goalMillis >= KEEPS_UP_MILLIS;
        }
    }

    void committed(long recordCount, long nowMillis) {
        records += recordCount;
        recordSpeed.stepTo((double) records, nowMillis);
    }

    /** @param version the last that is published whole */
    void note(long version, long latest, @Nullable VersionProgress within, long nowMillis) {
        sorted = within != null && within.sorted().isPresent() ? within.sorted().getAsDouble() : null;
        if (within != null && within.isSnapshot()) {
            if (work == null || !Objects.equals(work.snapshotVersion, within.version())) {
                work = new Work(within.version(), 0, latest, nowMillis);
            }
            work.advance(within.sent(), 1, nowMillis);
        } else if (version >= latest) {
            work = null;
        } else {
            double sent = within != null && within.version() == version + 1 ? within.sent() : 0;
            work = backlog(version, latest, nowMillis);
            work.advance(version + sent, (double) latest, nowMillis);
        }
    }

    /** Null for a table that keeps up. The figures are rounded, so a table that stands still causes no new reports. */
    @Nullable
    FeedProgress read(long nowMillis) {
        Work now = work;
        if (now == null || (now.snapshotVersion == null && !now.hasMissedAGoal && !now.isLate(nowMillis))) {
            return null;
        }
        Double longSort = sorted != null && nowMillis - now.movedMillis >= LONG_SORT_MILLIS ? rounded(sorted) : null;
        Double rate = recordSpeed.perSecond((double) records, nowMillis);
        double left = now.end - now.position;
        Double gain = now.gain.perSecond(-left, nowMillis);
        return new FeedProgress(
                now.snapshotVersion == null ? FeedProgress.BACKLOG : FeedProgress.SNAPSHOT,
                rounded((now.position - now.start) / (now.end - now.start)),
                rate == null ? null : Math.round(rate),
                longSort != null || gain == null || gain <= 0 || left <= 0
                        ? null
                        : Math.max(1, Math.round(left / gain)),
                longSort);
    }

    private Work backlog(long version, long latest, long nowMillis) {
        Work known = work;
        if (known == null || known.snapshotVersion != null || (version >= known.goal && !known.isLate(nowMillis))) {
            return new Work(null, (double) version, latest, nowMillis);
        } else if (version >= known.goal) {
            known.hasMissedAGoal = true;
            known.goal = latest;
            known.goalMillis = nowMillis;
        }
        return known;
    }

    private static double rounded(double share) {
        return Math.floor(Math.min(1, share) * 10_000 + 1e-6) / 10_000;
    }
}
