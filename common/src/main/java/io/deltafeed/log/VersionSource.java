package io.deltafeed.log;

import io.deltafeed.actions.TableState;
import io.deltafeed.core.Sequence;
import io.deltafeed.storage.DataFiles;
import io.deltafeed.storage.TableFiles;
import java.time.Instant;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * Where a table's versions come from: its {@code _delta_log}, or a sharing server. {@link DeltaTable} builds all else on
 * this. Thread-safe. A version that is needed and absent is {@code HISTORY_LOST} or {@code COMMIT_MISSING}.
 */
public interface VersionSource {
    /** Reads the files that its commits and snapshots name. */
    DataFiles files();

    LogHead head();

    /** For a caller that has heard of that version elsewhere. A source that keeps its head for a while then asks again. */
    default LogHead head(long expectedVersion) {
        return head();
    }

    /** The first version that can still be read. */
    long earliestVersion();

    /** Where the change feed's last unbroken stretch begins, but not before the floor. Empty if the feed is off. */
    OptionalLong feedStart(long floorVersion);

    TableState stateAt(long version);

    /** Every commit of an inclusive range, all of one table. A bad one fails when it is reached, not before. */
    Sequence<Commit> commits(long firstVersion, long lastVersion);

    Snapshot snapshot(long version);

    /** The snapshot with exactly the order that it had when it was pinned. */
    Snapshot snapshot(SnapshotPin pin);

    /** Empty if the time is after the latest commit. Fails if it may belong to a version that is gone. */
    OptionalLong firstVersionAtOrAfter(Instant time);

    /** Empty if the time is before version 0. Fails if it may belong to a version that is gone. */
    OptionalLong lastVersionAtOrBefore(Instant time);

    /** Calls back when a commit may have arrived. Empty where the source cannot tell, so that it must be polled. */
    Optional<TableFiles.Watch> watch(Runnable onChange);

    /** Whether a call that is cheaper than {@link #head} finds no next version. False where there is no such call. */
    default boolean seemsToEndAt(long version) {
        return false;
    }
}
