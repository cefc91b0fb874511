package io.deltafeed.log;

import io.deltafeed.actions.Metadata;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.Sequence;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.OptionalLong;

/**
 * Walks back from the latest commit to where the change feed was last turned on. A missing or corrupt commit does not
 * end the stretch: starting after it would skip data in silence, while starting before it fails there by name.
 */
final class FeedStretch {
    private FeedStretch() {}

    static OptionalLong start(DeltaLog log, long floorVersion) {

        long floor = Math.max(log.earliestVersion(), floorVersion);
        List<ListedCommit> newestFirst =
                new ArrayList<>(log.history().existingFrom(floor + 1).toList());
        Collections.reverse(newestFirst);

        OptionalLong turnedOn = OptionalLong.empty();
        DeltafeedException unreadable = null;
        boolean offBefore = false;
        try (Sequence<Commit> commits = log.read(Sequence.of(newestFirst))) {
            for (int left = newestFirst.size(); left > 0 && !offBefore; left--) {
                try {
                    Commit commit = commits.next();
                    Metadata metadata = commit == null ? null : commit.metadata();
                    if (commit != null && metadata != null) {
                        offBefore = !metadata.recordsChanges();
                        turnedOn = offBefore ? turnedOn : OptionalLong.of(commit.version());
                    }
                } catch (DeltafeedException e) {
                    e.throwIfTransient();
                    unreadable = e;
                }
            }
        }
        if (!offBefore && log.stateAt(floor).metadata().recordsChanges()) {
            return OptionalLong.of(floor);
        }
        if (turnedOn.isEmpty() && unreadable != null) {
            throw unreadable;
        }
        return turnedOn;
    }
}
