package io.deltafeed.log;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Sequence;
import io.deltafeed.log.LogFolder.Entry;
import io.deltafeed.log.LogSegment.CommitFile;
import io.deltafeed.storage.StoredFile;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Which versions a log has, from listings alone. A version that is needed and absent is always an error. */
final class LogHistory {
    private static final long FIRST_BACKWARD_WINDOW = 100;

    private final LogFolder folder;
    private final SharedCall<LogHead> head = new SharedCall<>(this::listHead);
    private volatile long knownVersion = -1;

    LogHistory(LogFolder folder) {
        this.folder = folder;
    }

    /** One listing, however long the log, once a head is known. A crowd of callers shares it. */
    LogHead head() {
        return head.get();
    }

    private LogHead listHead() {
        long known = knownVersion;
        Entry last = known < 0 ? null : lastFrom(known);
        if (last == null) {
            long hint = folder.checkpointHint();
            last = lastFrom(hint);
            if (last == null && hint > 0) {
                last = lastFrom(0);
            }
        }
        if (last == null) {
            throw noTable();
        }
        knownVersion = last.version();
        return new LogHead(last.version(), last.commit());
    }

    /** The commits that exist from a version on, gaps and all. */
    Sequence<ListedCommit> existingFrom(long version) {
        FileTimes times = new FileTimes();
        return folder.from(version - FileTimes.LOOK_BACK_VERSIONS)
                .<ListedCommit>map(entry -> entry.commit() == null ? null : times.date(entry.version(), entry.commit()))
                .filter(commit -> commit.version() >= version);
    }

    /** Every commit of a range. A gap fails when it is reached, so the commits before it can still be used. */
    Sequence<ListedCommit> range(long firstVersion, long lastVersion) {
        return new Sequence<>() {
            private Sequence<ListedCommit> listing = Sequence.empty();
            private long expected = firstVersion;

            @Override
            public @Nullable ListedCommit next() {
                if (expected > lastVersion) {
                    return null;
                }
                ListedCommit commit = listing.next();
                if (commit == null || commit.version() != expected) {
                    // Besides starting the listing, this rules out a race: a folder that is listed while it is written
                    // may show a commit without the one before.
                    listing.close();
                    listing = existingFrom(expected);
                    commit = listing.next();
                }
                if (commit == null || commit.version() != expected) {
                    throw missing(expected, expected);
                }
                expected++;
                return commit;
            }

            @Override
            public void close() {
                listing.close();
            }
        };
    }

    /** Back from a version to the nearest checkpoint, to version 0, or to a commit that is {@code enough}. */
    LogSegment segment(long version, Predicate<StoredFile> enough) {
        return segment(version, "", checkpoint -> true, enough);
    }

    /** Back from a version to one particular checkpoint, by its first file's name; to version 0 if that is empty. */
    LogSegment segment(long version, String checkpointName) {
        return segment(
                version, checkpointName, first -> first.location().name().equals(checkpointName), commit -> false);
    }

    /** The first version from this one on that has its commit and, in a checkpoint, the state that goes with it. */
    OptionalLong firstReadableFrom(long version) {
        long lastCheckpoint = -1;
        try (Sequence<Entry> entries = folder.from(version - 1)) {
            for (Entry entry = entries.next(); entry != null; entry = entries.next()) {
                lastCheckpoint = entry.hasCheckpoint() ? entry.version() : lastCheckpoint;
                if (entry.commit() != null && entry.version() >= version && entry.version() - lastCheckpoint <= 1) {
                    return OptionalLong.of(entry.version());
                }
            }
        }
        return OptionalLong.empty();
    }

    /** Why the commit of {@code absentVersion}, which {@code wantedVersion} needs, is not there. */
    DeltafeedException missing(long wantedVersion, long absentVersion) {
        Entry first = folder.from(0).first();
        if (first == null) {
            return noTable();
        }
        OptionalLong readable = firstReadableFrom(absentVersion + 1);
        if (first.version() > absentVersion || (first.version() == absentVersion && first.hasCheckpoint())) {
            return ErrorCode.HISTORY_LOST.error("Version " + wantedVersion + " has been lost to log retention. "
                    + (readable.isPresent()
                            ? "The earliest version still readable is " + readable.getAsLong() + "."
                            : "No version is readable until a log checkpoint is written."));
        }
        return ErrorCode.COMMIT_MISSING.error("The commit of version " + absentVersion + " is missing from the log"
                + (wantedVersion == absentVersion ? "" : ", and version " + wantedVersion + " depends on it")
                + ". Restore its file"
                + (readable.isPresent()
                        ? ", or start at version " + readable.getAsLong() + ", the next readable one."
                        : "."));
    }

    private LogSegment segment(
            long version, String preferred, Predicate<StoredFile> usable, Predicate<StoredFile> enough) {
        List<CommitFile> commits = new ArrayList<>();
        // Stores list forwards only, so look back in growing windows.
        for (long last = version, window = FIRST_BACKWARD_WINDOW; last >= 0; last -= window, window *= 10) {
            long first = Math.max(0, last - window + 1);
            Map<Long, Entry> entries = entries(first, last, preferred);
            for (long at = last; at >= first; at--) {
                Entry entry = entries.get(at);
                if (entry != null
                        && entry.hasCheckpoint()
                        && usable.test(entry.checkpoint().get(0))) {
                    return new LogSegment(version, entry.checkpoint(), commits);
                }
                if (entry == null || entry.commit() == null) {
                    throw missing(version, at);
                }
                commits.add(new CommitFile(at, entry.commit()));
                if (enough.test(entry.commit())) {
                    return new LogSegment(version, List.of(), commits);
                }
            }
        }
        return new LogSegment(version, List.of(), commits);
    }

    private Map<Long, Entry> entries(long first, long last, String preferredCheckpoint) {
        Map<Long, Entry> entries = new HashMap<>();
        folder.from(first, preferredCheckpoint)
                .takeWhile(entry -> entry.version() <= last)
                .forEach(entry -> entries.put(entry.version(), entry));
        return entries;
    }

    private @Nullable Entry lastFrom(long version) {
        Entry last = null;
        try (Sequence<Entry> entries = folder.from(version)) {
            for (Entry entry = entries.next(); entry != null; entry = entries.next()) {
                last = entry;
            }
        }
        return last;
    }

    private static DeltafeedException noTable() {
        return ErrorCode.TABLE_NOT_FOUND.error(
                "There is no Delta table at its location: _delta_log is missing or holds no commit. Check the table's location.");
    }
}
