package io.deltafeed.sharing;

import static java.util.Objects.requireNonNull;

import io.deltafeed.actions.TableState;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Sequence;
import io.deltafeed.log.Commit;
import io.deltafeed.log.LogHead;
import io.deltafeed.log.Snapshot;
import io.deltafeed.log.SnapshotPin;
import io.deltafeed.log.VersionSource;
import io.deltafeed.storage.DataFiles;
import io.deltafeed.storage.TableFiles;
import java.lang.ref.SoftReference;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** A table's versions as a sharing server gives them. Only the latest version's number may be as old as the poll interval. */
final class SharedVersions implements VersionSource {
    /** The protocol suggests ten versions for a request, and asks for no more than a hundred. */
    private static final int FIRST_WINDOW = 10;

    private static final int LARGEST_WINDOW = 100;

    private final TableCalls calls;
    private final LatestVersion latest;
    private final SharedFiles files;
    private final SharedPast past;

    /** A snapshot is pinned, and then read, so this spares listing it twice. */
    private volatile SoftReference<@Nullable Snapshot> lastSnapshot = new SoftReference<>(null);

    SharedVersions(TableCalls calls) {
        this.calls = calls;
        this.latest = new LatestVersion(calls);
        this.files = new SharedFiles(calls);
        this.past = new SharedPast(calls, latest);
    }

    @Override
    public DataFiles files() {
        return files;
    }

    @Override
    public LogHead head() {
        return new LogHead(latest.get(), null);
    }

    @Override
    public LogHead head(long expectedVersion) {
        return new LogHead(latest.atLeast(expectedVersion), null);
    }

    @Override
    public Optional<TableFiles.Watch> watch(Runnable onChange) {
        return latest.watch(onChange);
    }

    @Override
    public long earliestVersion() {
        return past.earliestVersion();
    }

    /** It stops at a version that cannot be read: starting after that would skip data in silence. */
    @Override
    public OptionalLong feedStart(long floorVersion) {
        OptionalLong start = OptionalLong.empty();
        long last = latest.get();
        if (!stateAt(last).metadata().recordsChanges()) {
            return start;
        }
        try (Sequence<Commit> commits = commits(Math.min(Math.max(floorVersion, earliestVersion()), last), last)) {
            for (Commit commit = commits.next(); commit != null; commit = commits.next()) {
                boolean isOn = commit.state().metadata().recordsChanges();
                start = !isOn ? OptionalLong.empty() : OptionalLong.of(start.orElse(commit.version()));
            }
        } catch (DeltafeedException e) {
            if (start.isEmpty() || e.code().fault() != ErrorCode.Fault.TABLE) {
                throw e;
            }
        }
        return start;
    }

    @Override
    public TableState stateAt(long version) {
        return past.ask(version, () -> calls.stateAt(version), Commit::state);
    }

    @Override
    public Sequence<Commit> commits(long firstVersion, long lastVersion) {
        return Sequence.from(new Windows(firstVersion, lastVersion)::next, () -> {})
                .flatMap(Sequence::of);
    }

    @Override
    public Snapshot snapshot(long version) {
        Answer answer = past.ask(version, () -> calls.files(Query.SNAPSHOT, version, version), only -> {
            Answer newest = calls.latestSnapshot(version);
            if (newest.tableVersion() != version
                    || !newest.tableId().equals(only.state().metadata().id())) {
                throw past.overtaken(version);
            }
            return newest;
        });
        Snapshot snapshot = SharedSnapshot.of(version, files.hold(Query.SNAPSHOT, answer));
        lastSnapshot = new SoftReference<>(snapshot);
        return snapshot;
    }

    @Override
    public Snapshot snapshot(SnapshotPin pin) {
        Snapshot known = lastSnapshot.get();
        Snapshot snapshot = known != null && known.pin().equals(pin) ? known : snapshot(pin.version());
        if (!snapshot.pin().equals(pin)) {
            throw ErrorCode.HISTORY_LOST.error("The share now lists other files for the snapshot of version "
                    + pin.version() + " than those that were being read. Start the snapshot again.");
        }
        return snapshot;
    }

    @Override
    public OptionalLong firstVersionAtOrAfter(Instant time) {
        return timeOf(latestFor(time)).isBefore(time)
                ? OptionalLong.empty()
                : OptionalLong.of(firstCommittedAtOrAfter(time));
    }

    @Override
    public OptionalLong lastVersionAtOrBefore(Instant time) {
        Instant next = time.truncatedTo(ChronoUnit.MILLIS).plusMillis(1);
        long newest = latestFor(next);
        long version = timeOf(newest).isBefore(next) ? newest : firstCommittedAtOrAfter(next) - 1;
        return version < 0 ? OptionalLong.empty() : OptionalLong.of(version);
    }

    /** A time that has passed may belong to a commit since the last poll. */
    private long latestFor(Instant time) {
        return time.isAfter(Instant.now()) ? latest.get() : latest.refresh();
    }

    private long firstCommittedAtOrAfter(Instant time) {
        long version = past.firstVersionAtOrAfter(time);
        // Some servers answer with the earliest version that they still have.
        if (version > 0 && !past.has(version - 1) && timeOf(version).isAfter(time)) {
            throw ErrorCode.HISTORY_LOST.error("The time " + time
                    + " may belong to a version that the share does not give. Its earliest version is " + version
                    + ".");
        }
        return version;
    }

    private Instant timeOf(long version) {
        return Instant.ofEpochMilli(
                requireNonNull(commits(version, version).first()).snapshotMillis());
    }

    /**
     * Asks for a range in growing parts. Each part begins with the last version of the one before, which proves that both
     * are of one table. After a refusal the parts start small again, until the version that is refused comes first.
     */
    private final class Windows {
        private final long lastVersion;
        private long nextVersion;
        private @Nullable String previousDigest;
        private int size = FIRST_WINDOW;

        Windows(long firstVersion, long lastVersion) {
            this.nextVersion = firstVersion;
            this.lastVersion = lastVersion;
        }

        @Nullable
        List<Commit> next() {
            if (nextVersion > lastVersion) {
                return null;
            }
            List<Commit> commits = read();
            if (previousDigest != null && !commits.get(0).hasDigest(previousDigest)) {
                throw ErrorCode.TABLE_REPLACED.error(
                        "The table has been replaced: version " + commits.get(0).version() + " is another commit now.");
            }
            List<Commit> unseen = commits.subList(previousDigest == null ? 0 : 1, commits.size());
            previousDigest = commits.get(commits.size() - 1).digest();
            nextVersion += unseen.size();
            size = Math.min(2 * size, LARGEST_WINDOW - 1);
            return unseen;
        }

        private List<Commit> read() {
            long first = previousDigest == null ? nextVersion : nextVersion - 1;
            long last = Math.min(lastVersion, nextVersion + size - 1);
            if (last > nextVersion && latest.atLeast(last) >= last) {
                try {
                    return new CommitWindow(calls, files, first, last).commits();
                } catch (DeltafeedException e) {
                    if (e.code().fault() != ErrorCode.Fault.TABLE) {
                        throw e;
                    }
                }
            }
            size = 1;
            return past.ask(nextVersion, () -> new CommitWindow(calls, files, first, nextVersion).commits(), only -> {
                if (previousDigest != null) {
                    throw only.refusal();
                }
                return List.of(only);
            });
        }
    }
}
