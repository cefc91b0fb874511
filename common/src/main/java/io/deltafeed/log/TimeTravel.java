package io.deltafeed.log;

import io.deltafeed.actions.Metadata;
import io.deltafeed.actions.TableState;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Sequence;
import java.time.Instant;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.LongPredicate;

/**
 * Finds versions by the times that {@link Commit#timestampMillis} reports, reading as few commits as it can. In-commit
 * timestamps increase, so their stretch is bisected. The times before it need not, so they are scanned.
 */
final class TimeTravel {
    private final DeltaLog log;
    private final LogHistory history;
    private final List<ListedCommit> commits;
    private final long latestVersion;
    /** The index of the first commit since in-commit timestamps were last turned on; past the end if they are off. */
    private final int stampedFrom;

    TimeTravel(DeltaLog log) {
        this.log = log;
        this.history = log.history();
        this.latestVersion = history.head().version();
        this.commits = history.existingFrom(0)
                .takeWhile(commit -> commit.version() <= latestVersion)
                .toList();
        if (commits.isEmpty()) {
            throw history.missing(latestVersion, latestVersion);
        }
        long stampedVersion = firstStampedVersion(log.stateAt(latestVersion).metadata());
        this.stampedFrom = (int) commits.stream()
                .filter(commit -> commit.version() < stampedVersion)
                .count();
    }

    OptionalLong firstAtOrAfter(Instant time) {
        LongPredicate reached = millis -> !Instant.ofEpochMilli(millis).isBefore(time);
        int index = isStamped(time) ? bisect(reached) : scan(reached, true);
        if (index == commits.size()) {
            requireNoGap(index - 1, latestVersion + 1);
            return OptionalLong.empty();
        }
        if (!timeOf(index).equals(time)) {
            requireNoGap(index - 1, commits.get(index).version());
        }
        return OptionalLong.of(commits.get(index).version());
    }

    OptionalLong lastAtOrBefore(Instant time) {
        LongPredicate passed = millis -> Instant.ofEpochMilli(millis).isAfter(time);
        int index = isStamped(time) ? bisect(passed) - 1 : scan(passed.negate(), false);
        if (index < 0 || !timeOf(index).equals(time)) {
            requireNoGap(
                    index, index + 1 < commits.size() ? commits.get(index + 1).version() : latestVersion + 1);
        }
        return index < 0
                ? OptionalLong.empty()
                : OptionalLong.of(commits.get(index).version());
    }

    /** As the Delta protocol has it, file times do not count from the first in-commit timestamp on. */
    private boolean isStamped(Instant time) {
        return stampedFrom < commits.size() && !time.isBefore(timeOf(stampedFrom));
    }

    /** The index of the first stamped commit that matches, or past the end. */
    private int bisect(LongPredicate matches) {
        int low = stampedFrom;
        int high = commits.size();
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (matches.test(commitAt(middle).timestampMillis())) {
                high = middle;
            } else {
                low = middle + 1;
            }
        }
        return low;
    }

    /** The index of the first or last match before the stamped stretch; if there is none, the index just beyond. */
    private int scan(LongPredicate matches, boolean first) {
        List<ListedCommit> early = commits.subList(0, stampedFrom);
        int index = indexOf(Sequence.of(early).map(ListedCommit::fileTimeMillis), matches, first);
        // The listing's times are wrong only if in-commit timestamps were on before, and turned off.
        boolean stampedBefore = !early.isEmpty()
                && (hadStampsAt(early.get(early.size() - 1).version())
                        || commitAt(Math.max(0, Math.min(index, early.size() - 1)))
                                .hasInCommitTimestamp());
        return stampedBefore
                ? indexOf(log.read(Sequence.of(early)).map(Commit::timestampMillis), matches, first)
                : index;
    }

    private static int indexOf(Sequence<Long> times, LongPredicate matches, boolean first) {
        int index = 0;
        int last = -1;
        try (times) {
            for (Long time = times.next(); time != null; time = times.next(), index++) {
                if (matches.test(time)) {
                    if (first) {
                        return index;
                    }
                    last = index;
                }
            }
        }
        return first ? index : last;
    }

    private boolean hadStampsAt(long version) {
        try {
            TableState state = log.stateAt(version);
            List<String> features = state.protocol().writerFeatures();
            return features != null && features.contains("inCommitTimestamp");
        } catch (DeltafeedException e) {
            if (e.code() == ErrorCode.HISTORY_LOST) {
                return true;
            }
            throw e;
        }
    }

    /** A time between two commits might belong to a version between them that is gone. */
    private void requireNoGap(int indexBefore, long versionAfter) {
        long expected = indexBefore < 0 ? 0 : commits.get(indexBefore).version() + 1;
        if (expected < versionAfter) {
            throw history.missing(versionAfter - 1, versionAfter - 1);
        }
    }

    private Instant timeOf(int index) {
        return Instant.ofEpochMilli(commitAt(index).timestampMillis());
    }

    private LogCommit commitAt(int index) {
        return LogCommit.of(
                log.read(Sequence.of(List.of(commits.get(index)))).toList().get(0));
    }

    private static long firstStampedVersion(Metadata metadata) {
        if (!metadata.setting("delta.enableInCommitTimestamps").equals("true")) {
            return Long.MAX_VALUE;
        }
        String version = metadata.setting("delta.inCommitTimestampEnablementVersion");
        return version.matches("\\d{1,18}") ? Long.parseLong(version) : 0;
    }
}
