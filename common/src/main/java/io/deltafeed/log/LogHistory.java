package io.deltafeed.log;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Sequence;
import io.deltafeed.log.LogFolder.Entry;
import io.deltafeed.log.LogSegment.CommitFile;
import io.deltafeed.runtime.SharedCall;
import io.deltafeed.storage.StoredFile;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Which versions a log has, and which files make up each. A version that is needed and absent is always an error, but a
 * log checkpoint that cannot be read is passed over wherever earlier files say the same.
 */
final class LogHistory {
    private static final long FIRST_BACKWARD_WINDOW = 100;

    private final LogFolder folder;
    private final Checkpoints checkpoints;
    private final SharedCall<LogHead> head = new SharedCall<>(this::listHead);
    private volatile long knownVersion = -1;
    private volatile boolean wasAbsent;
    private volatile Runnable onAbsent = () -> {};

    LogHistory(LogFolder folder, Checkpoints checkpoints) {
        this.folder = folder;
        this.checkpoints = checkpoints;
    }

    /** One listing, however long the log, once a head is known. A crowd of callers shares it. */
    LogHead head() {
        // The listing of a moment is too old for other callers, and theirs may be too new for it.
        return Moment.current(folder) == null ? head.get() : listHead();
    }

    /** A wrong guess only costs a listing. */
    void expect(long version) {
        knownVersion = Math.max(knownVersion, version);
    }

    boolean wasAbsent() {
        return wasAbsent;
    }

    void whenAbsent(Runnable action) {
        onAbsent = action;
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
        boolean hasVanished = last == null && !wasAbsent;
        wasAbsent = last == null;
        if (hasVanished) {
            onAbsent.run();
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

    /** Back from a version to a checkpoint that gives its state, to version 0, or to a commit that is {@code enough}. */
    LogSegment segmentForState(long version, Predicate<StoredFile> enough) {
        return segment(version, checkpoint -> true, checkpoints::state, enough);
    }

    /** Back from a version to a checkpoint that is whole, or to version 0. */
    LogSegment segmentForFiles(long version) {
        return segment(version, checkpoint -> true, checkpoints::requireWhole, commit -> false);
    }

    /** Back from a version to one particular checkpoint, by its first file's name; to version 0 if that is empty. */
    LogSegment segmentFrom(String checkpointName, long version) {
        return segment(
                version,
                checkpoint -> checkpoint.hasAllParts() && checkpoint.name().equals(checkpointName),
                checkpoint -> {},
                commit -> false);
    }

    /** The first version from this one on that has its commit and, in a checkpoint, the state that goes with it. */
    OptionalLong firstReadableFrom(long version) {
        Entry before = null;
        try (Sequence<Entry> entries = folder.from(version - 1)) {
            for (Entry entry = entries.next(); entry != null; before = entry, entry = entries.next()) {
                if (entry.commit() != null && entry.version() >= version && hasBase(entry, before)) {
                    return OptionalLong.of(entry.version());
                }
            }
        }
        return OptionalLong.empty();
    }

    /** Why the commit of {@code absentVersion}, which {@code wantedVersion} needs, is not there. */
    DeltafeedException missing(long wantedVersion, long absentVersion) {
        Entry first = folder.from(0).filter(this::isVersion).first();
        if (first == null) {
            return noTable();
        }
        OptionalLong readable = firstReadableFrom(absentVersion + 1);
        if (first.version() > absentVersion || (first.version() == absentVersion && hasWholeCheckpoint(first))) {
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

    /** @param reading fails for a checkpoint that cannot give what the caller needs */
    private LogSegment segment(
            long version,
            Predicate<LogCheckpoint> wanted,
            Consumer<LogCheckpoint> reading,
            Predicate<StoredFile> enough) {
        List<CommitFile> commits = new ArrayList<>();
        DeltafeedException damage = null;
        // Stores list forwards only, so look back in growing windows.
        for (long last = version, window = FIRST_BACKWARD_WINDOW; last >= 0; last -= window, window *= 10) {
            long first = Math.max(0, last - window + 1);
            Map<Long, Entry> entries = entries(first, last);
            for (long at = last; at >= first; at--) {
                Entry entry = entries.getOrDefault(at, new Entry(at, null, List.of()));
                for (LogCheckpoint checkpoint :
                        entry.checkpoints().stream().filter(wanted).toList()) {
                    DeltafeedException fault = checkpoints.faultOf(checkpoint, reading);
                    if (fault == null) {
                        return new LogSegment(version, checkpoint, commits);
                    }
                    // Parts also go missing in the ordinary course of log retention.
                    damage = damage == null && checkpoint.hasAllParts() ? fault : damage;
                }
                if (entry.commit() == null) {
                    throw damage == null
                            ? missing(version, at)
                            : damage.withRemedy("The commits that it stands for are gone.");
                }
                commits.add(new CommitFile(at, entry.commit()));
                if (enough.test(entry.commit())) {
                    return new LogSegment(version, null, commits);
                }
            }
        }
        return new LogSegment(version, null, commits);
    }

    private Map<Long, Entry> entries(long first, long last) {
        Map<Long, Entry> entries = new HashMap<>();
        folder.from(first)
                .takeWhile(entry -> entry.version() <= last)
                .forEach(entry -> entries.put(entry.version(), entry));
        return entries;
    }

    private @Nullable Entry lastFrom(long version) {
        Entry last = null;
        try (Sequence<Entry> entries = folder.from(version).filter(this::isVersion)) {
            for (Entry entry = entries.next(); entry != null; entry = entries.next()) {
                last = entry;
            }
        }
        return last;
    }

    private boolean isVersion(Entry entry) {
        return entry.commit() != null || hasWholeCheckpoint(entry);
    }

    /** Whether a version can be read without any commit before it. */
    private boolean hasBase(Entry entry, @Nullable Entry before) {
        return entry.version() == 0
                || hasWholeCheckpoint(entry)
                || (before != null && before.version() == entry.version() - 1 && hasWholeCheckpoint(before));
    }

    private boolean hasWholeCheckpoint(Entry entry) {
        return entry.checkpoints().stream().anyMatch(checkpoints::isWhole);
    }

    private static DeltafeedException noTable() {
        return ErrorCode.TABLE_NOT_FOUND.error(
                "There is no Delta table at its location: _delta_log is missing or holds no commit. Check the table's location.");
    }
}
